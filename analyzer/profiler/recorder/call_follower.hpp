#pragma once

#include "analyzer/profiler/plans/watch_plan.hpp"
#include "analyzer/profiler/recorder/instruments.hpp"
#include "analyzer/profiler/recorder/trace_collector.hpp"

namespace warpbound {

// Follows a program's launches, copies and waits in order. It gives each its caller, which it remembers from when
// operators were watched, and switches tracing off for the rests. It is thread-safe.
class CallFollower {
 public:
  CallFollower(const ProfileSettings& settings, Machine& machine, TraceCollector& collector);

  // `work` is a hash of what the call does, and `configuration` of how. Fills in `info`, whose id and ranges are set.
  RestPlan::Turn follow(std::uint64_t work, std::uint64_t configuration, CallInfo& info, std::int64_t now_ns);
  // These bracket the time within the driver.
  void hand_over(std::int64_t now_ns) { handed_over_ns_ = now_ns; }
  void call_returned(std::int64_t now_ns) { returned_ns_ = now_ns; }
  // The profiler took this long over a call, on its way in or out.
  void add_callback(std::int64_t time_ns);
  // A call that is not followed is about to be made.
  void interrupt(std::uint32_t call);
  // A graph that has been traced goes on taking times, which CUPTI would then give to later launches.
  void forbid_rests() { may_rest_ = false; }
  void finish();

  void capture_began();
  void capture(std::uint64_t work, GroupKey shape);
  void capture_ended(Handle graph, bool was_last);
  void graph_was_instantiated(Handle executable, Handle graph);
  std::shared_ptr<const CapturedCalls> nodes_of(Handle executable);

  // Returns true if offer_rest() should be called, which it may be while no instrument needs the launches.
  [[nodiscard]] bool wants_rest() const { return wants_rest_; }
  // `fetch_records` is called if the loop has yet to be examined.
  void offer_rest(const std::function<void()>& fetch_records);

 private:
  void recall_caller(const Origin& origin, std::uint64_t place, CallOrigin& call);
  void change_turn(RestPlan::Turn turn, std::uint32_t call);
  void stop_resting(std::uint32_t call);
  void update_watching();

  Machine& machine_;
  TraceCollector& collector_;
  std::atomic<bool> may_rest_;
  std::atomic<bool> wants_rest_ = false;
  std::atomic<std::int64_t> handed_over_ns_ = 0;
  std::atomic<std::int64_t> returned_ns_ = 0;
  std::atomic<std::int64_t> callbacks_ns_ = 0;  // since the last call was followed

  std::mutex mutex_;
  WatchPlan watch_;
  bool is_watching_ = false;
  bool has_finished_ = false;
  std::uint64_t previous_ = 0;
  std::uint64_t previous_signature_ = 0;
  std::uint64_t chain_ = 0;
  std::unordered_map<std::uint64_t, const Caller*> callers_;  // by place, and without shapes by signature

  RestPlan rests_;
  RestPlan::Turn turn_ = RestPlan::Turn::traced;
  std::shared_ptr<ModelStep> model_;
  std::uint32_t last_call_ = 0;
  std::uint32_t last_new_call_ = 0;
  std::uint32_t first_untraced_call_ = 0;
  double rest_callbacks_us_ = 0;

  std::shared_ptr<CapturedCalls> capture_;
  std::map<Handle, std::shared_ptr<const CapturedCalls>> graphs_;  // by graph and by executable
};

}  // namespace warpbound
