#pragma once

#include <map>
#include <mutex>
#include <set>
#include <unordered_map>
#include <utility>

#include "analyzer/recorder/profile_settings.hpp"
#include "models/data/report.hpp"
#include "models/program/launch_groups.hpp"
#include "models/program/pass_scheduler.hpp"
#include "models/program/timeline.hpp"
#include "support/kernel_filter.hpp"

namespace warpbound {

// All that has been seen of the process. The program's threads, CUPTI's and the writer's all use it.
class Ledger {
 public:
  explicit Ledger(const ProfileSettings& settings);

  // Launch calls are numbered in order, and CUPTI's records carry those numbers. With a range or launches to skip,
  // only records from calls made while the window was open are kept.
  void set_window(bool open, std::uint32_t call);
  bool accepts_kernel(std::string_view name);
  void mark_counted(std::uint32_t call);

  void add_launch(LaunchRecord launch, std::uint32_t call, std::int64_t start_ns, std::int64_t end_ns);
  void add_copy(int gpu, std::uint32_t call, std::int64_t start_ns, std::int64_t end_ns, CopyDirection direction,
                bool pageable, double bytes);
  void add_pause(int gpu, std::int64_t start_ns, std::int64_t end_ns);
  void add_readings(GroupKey key, std::uint32_t call, Readings readings);
  // Each sentence is kept once.
  void add_note(const std::string& note);

  PassScheduler::Moment moment_of(GroupKey key);
  double longest_us();
  std::int64_t records();

  // Unset if nothing has changed since the last one, unless it is the `last`. The kernels' devices are GPU ordinals.
  std::optional<Report> snapshot(bool last);

 private:
  [[nodiscard]] bool in_window(std::uint32_t call) const;
  bool matches(std::string_view name);

  std::mutex mutex_;
  bool windowed_;
  std::map<std::uint32_t, std::uint32_t> windows_;  // first and last call
  std::optional<KernelFilter> filter_;
  std::unordered_map<std::size_t, bool> filtered_;
  std::set<std::uint32_t> counted_calls_;
  LaunchGroups groups_;
  Timeline timeline_;
  std::vector<std::string> notes_;
  std::int64_t records_ = 0;
  bool changed_ = true;
};

}  // namespace warpbound
