#pragma once

#include <set>
#include <vector>

#include "analyzer/profiler/plans/pass_scheduler.hpp"

namespace warpbound {

// What sampling has left to the counted passes.
struct OpenKernels {
  double sampled_share = 0;  // of the kernel time
  // Those that matter and show no saturated unit, by their keys; by a site where a key's launches do different work.
  std::set<std::uint64_t> targets;
  double targets_us = 0;
  double program_us = 0;
  // Whether they have run enough to be more than a program's start-up, since counting costs about a second.
  bool are_established = false;
};

OpenKernels open_kernels(const std::vector<GroupRow>& rows);

// Counts each pass once on each target, pass after pass. A target that does not come round again is given up.
class TargetedPasses {
 public:
  static constexpr std::size_t kMostTargets = 10;

  TargetedPasses(std::set<std::uint64_t> targets, int passes, std::int64_t period)
      : targets_(std::move(targets)), waiting_(targets_), passes_(passes), period_(period) {}

  [[nodiscard]] PassScheduler::Step plan(GroupKey key, std::uint64_t site);
  // The caller reports what it did, which may be less than the plan.
  void opened() { is_open_ = true; }
  void closed() { is_open_ = is_stale_ = false; }
  void counted(GroupKey key, std::uint64_t site);

  [[nodiscard]] bool is_done() const { return (pass_ >= passes_ || targets_.empty()) && !is_open_; }

 private:
  std::set<std::uint64_t> targets_;
  std::set<std::uint64_t> waiting_;  // for the present pass
  int passes_;
  std::int64_t period_;
  int pass_ = 0;
  bool is_open_ = false;
  bool is_stale_ = false;  // The open pass is the one before.
  std::int64_t quiet_launches_ = 0;
};

}  // namespace warpbound
