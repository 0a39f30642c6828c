#pragma once

#include <functional>
#include <mutex>

#include "analyzer/profiler/plans/rest_plan.hpp"
#include "analyzer/profiler/recorder/call_log.hpp"
#include "models/program/timeline.hpp"

namespace warpbound {

// The records of the step before a rest.
struct ModelStep {
  struct Record {
    std::int64_t place = 0;  // of its call
    RangeNames ranges;       // The launch's scopes point into these.
    LaunchRecord launch;     // Of a copy, it has only the time.
    std::optional<GroupPlace> group;
    std::optional<Transfers> copy;
  };

  std::vector<Record> records;
};

// Joins records with their calls into the events of a StepLog. The caller serialises the functions.
class StepCollector {
 public:
  // Returns where the launch or copy came from: a graph's node has the origin of the call that was captured.
  CallOrigin origin_of(const CallInfo* info, GroupKey shape, std::string_view name);
  void add(StepEvent event, const CallOrigin& origin, const CallInfo* info, ModelStep::Record record);
  void add_pause(std::int64_t start_ns, std::int64_t end_ns) { backlog_.pauses.emplace_back(start_ns, end_ns); }
  // Work that --nvtx does not let through is neither in the step nor idle time. The log takes it for a pause.
  void leave_out(std::int64_t start_ns, std::int64_t end_ns);
  [[nodiscard]] bool has_holes() const { return has_holes_; }
  void add_rest(std::uint32_t first_call, std::uint32_t next_call, std::shared_ptr<const ModelStep> model,
                RestPlan::EndedRest ended);
  // Counts the launches and copies of each rest whose model's records have come. Returns true if there was one.
  bool settle_rests(LaunchGroups& groups, Timeline& timeline, const std::function<bool(std::uint32_t)>& have_come);

  [[nodiscard]] bool has_backlog() const;
  // Runs `use` on the log, brought up to date. It first releases `lock`, which is the caller's.
  void with_log(std::unique_lock<std::mutex>& lock, const std::function<void(const StepLog&)>& use);

 private:
  struct OpenRest {
    std::uint32_t first_call;
    std::uint32_t next_call;
    std::shared_ptr<const ModelStep> model;
    RestPlan::EndedRest ended;
  };
  struct Backlog {
    std::vector<StepEvent> events;
    std::vector<std::pair<std::int64_t, std::int64_t>> pauses;
  };

  Backlog backlog_;
  std::optional<std::pair<std::int64_t, std::int64_t>> left_out_;  // since the last event
  bool has_events_ = false;
  bool has_holes_ = false;
  std::deque<OpenRest> rests_;
  // How many nodes of each shape the latest launches of graphs have shown.
  std::map<std::uint32_t, std::unordered_map<GroupKey, std::size_t>> nodes_seen_;
  std::mutex log_mutex_;
  StepLog log_;
};

}  // namespace warpbound
