#pragma once

#include <atomic>
#include <mutex>
#include <set>

#include "analyzer/profiler/plans/targeted_passes.hpp"
#include "analyzer/profiler/recorder/call_log.hpp"
#include "analyzer/profiler/recorder/instruments.hpp"
#include "analyzer/profiler/recorder/profile_settings.hpp"
#include "analyzer/profiler/recorder/stall_matching.hpp"
#include "analyzer/profiler/recorder/step_collector.hpp"
#include "analyzer/profiler/recorder/window_queue.hpp"
#include "models/data/report.hpp"
#include "models/program/timeline.hpp"
#include "support/kernel_filter.hpp"

namespace warpbound {

// Where and when the GPU says that something ran.
struct Execution {
  std::uint32_t call = 0;
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  std::uint32_t stream = 0;
};

struct Snapshot {
  Report report;                     // Its kernels' devices are GPU ordinals.
  std::vector<KernelStalls> stalls;  // Only the last snapshot has them.
};

// Collects all that is seen of the process, and joins calls, records and samples by their ids and timestamps. It is
// thread-safe, since the program's threads, CUPTI's and the recorder's own all use it.
class TraceCollector {
 public:
  explicit TraceCollector(const ProfileSettings& settings);

  // These are told of the program's calls.
  void set_admitting(bool open, std::uint32_t call);
  bool accepts_kernel(std::string_view name);
  void add_call(CallInfo info);
  void add_code(const LaunchRecord& launch, std::uint32_t call, bool is_captured);
  bool knows_stack(std::uint64_t code);
  void set_stack_bytes(std::uint64_t code, std::int64_t bytes);
  void expect_no_record(std::uint32_t call);
  void add_copy_call(CallInfo info);
  void add_wait(const CallInfo& info);

  // While a rest is near or under way, no sampling window may open.
  void set_resting(bool is_resting) { is_resting_ = is_resting; }
  [[nodiscard]] bool is_resting() const { return is_resting_; }
  // The calls from the first up to the next were not traced.
  void add_rest(std::uint32_t first_call, std::uint32_t next_call, std::shared_ptr<const ModelStep> model,
                RestPlan::EndedRest ended);
  std::optional<StepLog::SteadyLoop> steady_loop(std::uint32_t first_call);

  // The process shares memory or a collective with another GPU or process, so any of its kernels may wait for one.
  void saw_peer() { has_peers_ = true; }
  [[nodiscard]] bool has_peers() const { return has_peers_; }

  // These take CUPTI's activity records. An unusable one lacks a name or valid times.
  void add_launch(LaunchRecord launch, const Execution& execution);
  void add_copy(int gpu, const Execution& execution, const Transfers& copy);

  // The records of copies that come meanwhile are of the profiler's own.
  void set_ignoring_copies(bool is_ignoring) { is_ignoring_copies_ = is_ignoring; }
  void add_unusable_record() { ++unusable_records_; }
  void records_were_lost();

  // These take the instruments' results.
  void add_pause(int gpu, std::int64_t start_ns, std::int64_t end_ns);
  void add_readings(GroupKey key, std::uint32_t call, Readings readings);
  void begin_window(int gpu, std::int64_t start_ns);
  void end_window(int gpu, std::int64_t end_ns);
  void abandon_window(int gpu);
  void add_samples(int gpu, std::vector<Sample> samples);
  void begin_experiment(GroupKey key, ExperimentPoint as_written);
  void refuse_experiment(GroupKey key, NoExperiment reason);
  // Returns the round's number.
  int begin_stall_round();
  void add_stalls(int round, StallsByCubin stalls);
  // A note that was added before is ignored.
  void add_note(const std::string& note);

  // Attributes to kernels the samples of each window whose records have all come.
  void settle_windows();
  [[nodiscard]] int settled_windows() const { return settled_windows_; }
  bool has_pending_work();
  bool has_samples(GroupKey key);
  std::vector<GroupRow> rows_of(int gpu);
  PassScheduler::Moment moment_of(GroupKey key);
  // Returns true if the last snapshot split this kernel and configuration into several rows.
  bool does_different_work(GroupKey key);
  double longest_us();
  // The time of the launch whose record came last, if one has come since this was last called.
  std::optional<double> take_latest_us();
  double experiments_us();
  std::int64_t records();
  [[nodiscard]] std::int64_t unusable_records() const { return unusable_records_; }

  // Returns nothing if nothing has changed since the previous snapshot, unless this is the `last`.
  std::optional<Snapshot> snapshot(bool last, const std::optional<Overhead>& overhead = {});

 private:
  bool matches(std::string_view name);
  void apply_call_info(CallInfo& info, const Execution& execution, LaunchRecord& launch);
  void log_experiment(const CallInfo& info, const Execution& execution, const LaunchRecord& launch, bool has_padding);
  void settle(bool all);
  [[nodiscard]] bool has_steps() const { return !settings_.is_of_function(); }

  const ProfileSettings& settings_;
  std::mutex mutex_;
  std::optional<KernelFilter> filter_;
  std::unordered_map<std::size_t, bool> filtered_;
  CallLog calls_;
  CallLog copy_calls_{false};
  std::atomic<bool> has_peers_;
  std::atomic<bool> is_resting_ = false;

  LaunchGroups groups_;
  Timeline timeline_;
  StepCollector steps_;
  std::map<int, WindowQueue> windows_;
  std::atomic<int> settled_windows_ = 0;
  ExperimentLog experiments_;
  // It holds only the sites that take part in experiments.
  std::unordered_map<std::uint64_t, std::uint32_t> streams_of_sites_;
  std::set<GroupKey> with_siblings_;
  std::vector<StallRound> stall_rounds_;
  std::vector<std::string> notes_;
  std::atomic<bool> is_ignoring_copies_ = false;
  std::optional<double> latest_us_;
  std::int64_t records_ = 0;
  std::atomic<std::int64_t> unusable_records_ = 0;
  bool changed_ = true;
};

}  // namespace warpbound
