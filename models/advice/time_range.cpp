#include "models/advice/time_range.hpp"

namespace warpbound {
namespace {

// Measured over predicted times on an H100: the middle 80% of each kind of kernel, widened for the errors in
// benchmarks/held_out/ladders, which the simulator was not tuned on. The other held-out kernels test them.
constexpr TimeRange kFillsTheSm{0.9, 1.2};
constexpr TimeRange kFillsMemory{0.9, 1.3};
constexpr TimeRange kFillsL2WithAtomics{0.5, 1.3};
constexpr TimeRange kWaits{0.85, 1.2};
constexpr TimeRange kUsesTensorCores{0.8, 1.25};
constexpr TimeRange kRestsOnAssumptions{0.8, 2};  // mostly about spills
// What published times add to that on GPUs that are not calibrated, whose clocks vary from card to card.
constexpr double kUncalibrated = 1.05;

TimeRange errors_of(const Simulation& simulation, const Estimate& estimate, const Bottleneck& bottleneck) {
  if (simulation.trust != Trust::full) return kRestsOnAssumptions;
  if (bottleneck.limiter == Limiter::l2 && estimate.demand.hot_slice_us > estimate.time_us / 2)
    return kFillsL2WithAtomics;
  if (simulation.counters.or_zero(Counter::tensor_busy) > 0) return kUsesTensorCores;
  if (bottleneck.limiter == Limiter::dram || bottleneck.limiter == Limiter::l2) return kFillsMemory;
  return bottleneck.verdict == Verdict::bandwidth || bottleneck.verdict == Verdict::compute ? kFillsTheSm : kWaits;
}

}  // namespace

std::optional<TimeRange> likely_range_us(const Workload& workload, const Estimate& estimate,
                                         const Assessment& assessment) {
  const auto& simulation = workload.observation.simulation;
  if (!simulation || !simulation->gaps.empty()) return std::nullopt;
  const auto [least, most] = errors_of(*simulation, estimate, assessment.bottleneck);
  const double widening = workload.device.calibrated ? 1 : kUncalibrated;
  const double shortest_us =
      std::clamp(assessment.floor_us.value_or(0), estimate.time_us * least / widening, estimate.time_us);
  return TimeRange{shortest_us, estimate.time_us * most * widening};
}

}  // namespace warpbound
