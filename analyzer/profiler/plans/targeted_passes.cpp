#include "analyzer/profiler/plans/targeted_passes.hpp"

#include "models/program/collectives.hpp"
#include "models/queueing/sample_quality.hpp"

namespace warpbound {

namespace {

// A saturated L1 or L2 settles the verdict. But its usual cause is scattered access, which only counted requests show.
bool may_scatter(const Counters& sampled) {
  using enum Counter;
  return sampled.largest({l1_data_busy, l1_miss_busy, l2_tag_busy, l2_data_busy}) >
         sampled.largest({dram_busy, tensor_busy, issue_busy});
}

}  // namespace

UnsettledKernels unsettled_kernels(const std::vector<GroupRow>& rows,
                                   const std::function<bool(const GroupRow&)>& may_count) {
  constexpr double least_share = 0.01;
  // A counted range is some microseconds longer than its kernel, which would drown a shorter one.
  constexpr double shortest_us = 8;
  constexpr std::int64_t fewest_launches = 3;  // A kernel that has run this often is likely to come again.

  constexpr double established_us = 5000;
  constexpr std::int64_t established_launches = 60;
  double total_us = 0;
  for (const GroupRow& row : rows) total_us += *row.kernel.observation.timing.total_us;

  UnsettledKernels unsettled{.program_us = total_us};
  for (const GroupRow& row : rows) {
    const Observation& kernel = row.kernel.observation;
    const double share = total_us > 0 ? *kernel.timing.total_us / total_us : 0;
    const bool recurs = kernel.timing.launch_count >= fewest_launches;
    if (kernel.sampling || !recurs || is_collective(kernel.name)) unsettled.sampled_share += share;
    const bool is_settled = kernel.counters.has(Counter::stall_memory) ||
                            (kernel.sampling && are_clean(*kernel.sampling, *kernel.time_us) &&
                             show_saturation(kernel.counters) && !may_scatter(kernel.counters));
    if (is_settled || !recurs || share < least_share || !(kernel.time_us >= shortest_us) || !row.has_eager_launches ||
        is_collective(kernel.name) || !may_count(row))
      continue;
    if (unsettled.targets.size() == TargetedPasses::kMostTargets) continue;
    unsettled.targets.insert(row.target());
    unsettled.targets_us += *kernel.timing.total_us;
    unsettled.are_established |=
        unsettled.targets_us >= established_us || kernel.timing.launch_count >= established_launches;
  }
  return unsettled;
}

PassScheduler::Step TargetedPasses::plan(GroupKey key, std::uint64_t site) {
  if (pass_ < passes_ && (waiting_.empty() || ++quiet_launches_ > period_)) {
    for (const std::uint64_t absent : waiting_) targets_.erase(absent);
    waiting_ = targets_;
    quiet_launches_ = 0;
    if (is_open()) state_ = PassState::stale;
    ++pass_;
  }

  if (pass_ >= passes_ || targets_.empty()) return {.close = is_open()};
  if (!waiting_.contains(key) && !waiting_.contains(site)) return {};
  return {state_ == PassState::stale, state_ == PassState::open ? std::nullopt : std::optional(pass_), true};
}

void TargetedPasses::counted(GroupKey key, std::uint64_t site) {
  waiting_.erase(key);
  waiting_.erase(site);
  quiet_launches_ = 0;
}

}  // namespace warpbound
