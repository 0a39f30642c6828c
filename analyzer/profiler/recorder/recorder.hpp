#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <thread>

#include "analyzer/profiler/recorder/call_follower.hpp"
#include "analyzer/profiler/recorder/context_controller.hpp"

namespace warpbound {

// Makes every decision of the profiler inside a program. It is told what the program does, on the thread that does it,
// and drives the GPU through a Machine. A failure of its own becomes a note in the report.
class Recorder {
 public:
  // All three must outlive this.
  Recorder(const ProfileSettings& settings, Machine& machine, OpenRanges& ranges);

  [[nodiscard]] bool is_capturing() const { return captures_ > 0; }
  void capture_began();
  void capture_ended(Handle graph = nullptr);
  void graph_was_instantiated(Handle executable, Handle graph) { follower_.graph_was_instantiated(executable, graph); }
  void before_graph(std::uint32_t call, Handle context, Handle graph);
  void after_graph(std::uint32_t call, Handle context, bool failed);

  // Returns the values to put into the call, if any. If the changed launch fails, the caller calls after_launch() and
  // then repeats the launch as written.
  std::optional<LaunchOverride> before_launch(LaunchCall& call);
  void after_launch(const LaunchCall& call, bool failed);

  // These are for the calls that launch nothing. `bytes` is 0 where the call does not simply state them.
  void before_copy(std::uint32_t call, std::uint64_t bytes);
  void before_wait(std::uint32_t call);
  void after_copy_or_wait() { follower_.call_returned(machine_.now_ns()); }

  void add_callback(std::int64_t time_ns) { follower_.add_callback(time_ns); }

  // Launches during a setup only prepare a function's next call, and are not recorded.
  void set_in_setup(bool is_in_setup) { is_in_setup_ = is_in_setup; }
  // Called when the recorded function has returned, or the block has ended. Throws if their work failed on the GPU.
  NextStep after_call();

  [[nodiscard]] bool would_admit_a_call() const { return admits(launches_ + 1); }
  // The program has been held up since then, for the sake of a capture.
  void add_pause(int gpu, std::int64_t start_ns);

  void context_ending(Handle context);
  // Collects what is outstanding; nothing is done to launches afterwards.
  void finish();

  // CUPTI's activity records go straight to the collector.
  TraceCollector& collector() { return collector_; }
  // Returns the collector's snapshot, with the cost of profiling added.
  std::optional<Snapshot> snapshot(bool last);

 private:
  template <class Work>
  void attempt(Work work);
  RestPlan::Turn follow(std::uint64_t work, std::uint64_t configuration, CallInfo& info);
  std::int64_t offer_rest(Handle context);
  void add_call(CallInfo info, RestPlan::Turn turn);
  [[nodiscard]] bool admits(std::int64_t number) const;
  bool admit(std::uint32_t call);
  ContextController& controller_of(Handle context);
  void close_contexts(Handle only);
  void note_missing_records();
  Overhead overhead();

  const ProfileSettings& settings_;
  Machine& machine_;
  OpenRanges& ranges_;
  TraceCollector collector_;
  CallFollower follower_{settings_, machine_, collector_};
  std::atomic<bool> is_active_;
  std::atomic<bool> is_in_setup_ = false;
  std::atomic<bool> was_admitted_ = !settings_.admits_only_some();  // the latest launch
  std::atomic<std::int64_t> launches_ = 0;
  std::atomic<std::int64_t> untraced_launches_ = 0;

  std::atomic<int> launches_under_way_ = 0;
  std::atomic<int> captures_ = 0;

  std::atomic<std::int64_t> first_launch_ns_ = 0;
  std::atomic<std::int64_t> finish_ns_ = 0;
  std::atomic<std::int64_t> held_ns_ = 0;

  std::mutex mutex_;  // It is held across a counted or changed launch, which keeps other threads' launches out.
  std::atomic<std::thread::id> following_thread_;
  FollowUp follow_up_ = FollowUp::none;  // This is what that thread must do after its launch.
  std::map<Handle, std::unique_ptr<ContextController>> controllers_;
  std::int64_t calls_ = 0;
};

}  // namespace warpbound
