#include "analyzer/profiler/plans/call_plan.hpp"

#include <algorithm>

#include "analyzer/profiler/plans/sampling_plan.hpp"
#include "models/program/collectives.hpp"

namespace warpbound {

bool has_surveyed_enough(StageProgress progress, bool needs_load) {
  constexpr std::int64_t load_ns = 25'000'000;  // as Triton's do_bench warms up
  return !needs_load || progress.elapsed_ns >= load_ns;
}

bool has_enough_timings(StageProgress progress) {
  constexpr StageProgress usual{20, 5'000'000};
  constexpr StageProgress of_a_slow_function{3, 200'000'000};
  const auto reaches = [&](StageProgress goal) {
    return progress.calls >= goal.calls && progress.elapsed_ns >= goal.elapsed_ns;
  };
  return reaches(usual) || reaches(of_a_slow_function);
}

bool has_enough_experiments(StageProgress progress, bool was_quiet) {
  constexpr int for_every_point = 12;
  constexpr int most_calls = 128;
  constexpr std::int64_t time_limit_ns = 5'000'000'000;
  // The first call only warms the caches.
  return (was_quiet && progress.calls > 1) || progress.calls == most_calls ||
         (progress.calls >= for_every_point && progress.elapsed_ns > time_limit_ns);
}

bool fills_a_window(StageProgress progress) { return progress.elapsed_ns >= SamplingPlan::kLaunchWindowNs; }

std::vector<std::int64_t> window_delays_ns(std::int64_t call_ns) {
  constexpr std::int64_t most_windows = 16;
  // They overlap, since a thread does not wake on time.
  const std::int64_t stride_ns = std::max(SamplingPlan::kWindowNs * 7 / 8, call_ns / most_windows + 1);
  std::vector<std::int64_t> delays;
  for (std::int64_t window = call_ns / stride_ns; window >= 0; --window) delays.push_back(window * stride_ns);
  return delays;
}

std::set<std::uint64_t> largest_kernels(const std::vector<GroupRow>& rows) {
  std::set<std::uint64_t> targets;
  for (const GroupRow& row : rows) {
    if (targets.size() < kMostCountedKernels && row.has_eager_launches && !is_collective(row.kernel.observation.name))
      targets.insert(row.target());
  }
  return targets;
}

}  // namespace warpbound
