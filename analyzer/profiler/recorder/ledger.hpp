#pragma once

#include <atomic>
#include <mutex>
#include <set>

#include "analyzer/profiler/plans/targeted_passes.hpp"
#include "analyzer/profiler/recorder/call_log.hpp"
#include "analyzer/profiler/recorder/instruments.hpp"
#include "analyzer/profiler/recorder/profile_settings.hpp"
#include "analyzer/profiler/recorder/stall_matching.hpp"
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
  std::vector<KernelStalls> stalls;  // only in the last
};

// All that has been seen of the process. The program's threads, CUPTI's and the recorder's own all use it.
class Ledger {
 public:
  explicit Ledger(const ProfileSettings& settings);

  // The program's calls.
  void set_admitting(bool open, std::uint32_t call);
  bool accepts_kernel(std::string_view name);
  void add_call(CallNote note);
  void add_code(const LaunchRecord& launch, std::uint32_t call, bool is_captured);
  void expect_no_record(std::uint32_t call);

  // The process shares memory or a collective with another GPU or process, so any of its kernels may wait for one.
  void saw_peer() { has_peers_ = true; }
  [[nodiscard]] bool has_peers() const { return has_peers_; }

  // The GPU's records.
  void add_launch(LaunchRecord launch, const Execution& execution);
  void add_copy(int gpu, const Execution& execution, const Transfers& copy);

  void records_were_lost();

  // The instruments' results.
  void add_pause(int gpu, std::int64_t start_ns, std::int64_t end_ns);
  void add_readings(GroupKey key, std::uint32_t call, Readings readings);
  void begin_window(int gpu, std::int64_t start_ns);
  void end_window(int gpu, std::int64_t end_ns);
  void abandon_window(int gpu);
  void add_samples(int gpu, std::vector<Sample> samples);
  void begin_experiment(GroupKey key, ExperimentPoint as_written);
  void refuse_experiment(GroupKey key, NoExperiment reason);
  // Returns its number.
  int begin_stall_round();
  void add_stalls(int round, StallsByCubin stalls);
  // Each sentence is kept once.
  void add_note(const std::string& note);

  // Shares out the windows whose records have come.
  void settle_windows();
  [[nodiscard]] int settled_windows() const { return settled_windows_; }
  bool has_pending_work();
  bool has_samples(GroupKey key);
  std::vector<GroupRow> rows_of(int gpu);
  PassScheduler::Moment moment_of(GroupKey key);
  // As of the last snapshot.
  bool does_different_work(GroupKey key);
  double longest_us();
  double experiments_us();
  std::int64_t records();

  // Unset if nothing has changed since the last one, unless it is the `last`.
  std::optional<Snapshot> snapshot(bool last);

 private:
  bool matches(std::string_view name);
  void apply_note(CallNote& note, const Execution& execution, LaunchRecord& launch);
  void log_experiment(const CallNote& note, const Execution& execution, const LaunchRecord& launch, bool has_padding);
  void settle(bool all);

  const ProfileSettings& settings_;
  std::mutex mutex_;
  std::optional<KernelFilter> filter_;
  std::unordered_map<std::size_t, bool> filtered_;
  CallLog calls_;
  std::atomic<bool> has_peers_;

  LaunchGroups groups_;
  Timeline timeline_;
  std::map<int, WindowQueue> windows_;
  std::atomic<int> settled_windows_ = 0;
  ExperimentLog experiments_;
  std::unordered_map<std::uint64_t, std::uint32_t> streams_of_sites_;  // of those in experiments
  std::set<GroupKey> with_siblings_;
  std::vector<StallRound> stall_rounds_;
  std::vector<std::string> notes_;
  std::int64_t records_ = 0;
  bool changed_ = true;
};

}  // namespace warpbound
