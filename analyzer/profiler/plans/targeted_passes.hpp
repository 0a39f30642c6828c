#pragma once

#include <functional>
#include <set>
#include <vector>

#include "analyzer/profiler/plans/pass_scheduler.hpp"

namespace warpbound {

// The kernels whose samples do not settle their verdicts, and which should therefore be counted.
struct UnsettledKernels {
  double sampled_share = 0;  // This share of the kernel time has samples, or needs none.
  // The kernels that matter and show no saturated unit. Each is given by its key, or by a site where the launches of
  // one key do different work.
  std::set<std::uint64_t> targets;
  double targets_us = 0;
  double program_us = 0;
  // The targets have run for longer than a program's start-up would. That matters, as counting costs about a second.
  bool are_established = false;
};

UnsettledKernels unsettled_kernels(const std::vector<GroupRow>& rows,
                                   const std::function<bool(const GroupRow&)>& may_count);

// Counts each pass once on each target, pass after pass. A target that does not come round again is given up.
class TargetedPasses {
 public:
  static constexpr std::size_t kMostTargets = 10;

  TargetedPasses(std::set<std::uint64_t> targets, int passes, std::int64_t period)
      : targets_(std::move(targets)), waiting_(targets_), passes_(passes), period_(period) {}

  [[nodiscard]] PassScheduler::Step plan(GroupKey key, std::uint64_t site);
  // The caller reports what it did, which may be less than the plan.
  void opened() { state_ = PassState::open; }
  void closed() { state_ = PassState::closed; }
  void counted(GroupKey key, std::uint64_t site);

  [[nodiscard]] bool is_done() const { return (pass_ >= passes_ || targets_.empty()) && !is_open(); }

 private:
  // A stale pass is still open although the plan has moved on to the next.
  enum class PassState { closed, open, stale };

  [[nodiscard]] bool is_open() const { return state_ != PassState::closed; }

  std::set<std::uint64_t> targets_;
  std::set<std::uint64_t> waiting_;  // These targets still lack the present pass.
  int passes_;
  std::int64_t period_;
  int pass_ = 0;
  PassState state_ = PassState::closed;
  std::int64_t quiet_launches_ = 0;
};

}  // namespace warpbound
