#include "models/queueing/conclusions.hpp"

#include <algorithm>
#include <cmath>

#include "models/queueing/littles_law.hpp"
#include "models/queueing/roofline.hpp"
#include "models/queueing/wave.hpp"

namespace warpbound {
namespace {

// Reconciling that raises a unit's busy time this much has found a queue which the counters do not show.
constexpr double kHiddenQueue = 1.15;
// By how much of the time the verdict's side must lead the next.
constexpr double kClearMargin = 0.4;
constexpr double kSlimMargin = 0.08;
// A time that the model missed by this factor before it was told shows a mechanism that it lacks.
constexpr double kPoorPrediction = 1.5;
// With emptier waves, the last one is a limit of its own, and runs unlike the others.
constexpr double kFullWaves = 0.8;
// Pipes that are this busy together may hold a kernel back as much as a full memory system does.
constexpr double kNearlyFullPipes = 0.75;
// Smaller shares of the time are noise.
constexpr double kLeastShareShown = 0.005;
// A slope this near to one half is neither flat nor in proportion.
constexpr double kKneeHalfWidth = 0.2;
// A unit this busy can be the limit that the experiments have found on its side.
constexpr double kNamesAUnit = 0.5;
// Scattered access fills DRAM's queue at 30% of its ceiling. No queue that the model infers fills below this.
constexpr double kLeastFullShare = 0.25;

// How far the verdict's side leads the next, as a share of the time.
double margin_of(const TimeBreakdown& time, Verdict verdict) {
  const Sides& sides = time.sides;
  if (verdict == Verdict::latency) return sides.latency - std::max(sides.sm, sides.memory);
  return in_sm(time.nearest) ? sides.sm - std::max(sides.memory, sides.latency)
                             : sides.memory - std::max(sides.sm, sides.latency);
}

Confidence confidence_of(const Solution& solution, const Conclusion& conclusion, double margin, bool rests_on_waits) {
  const Workload& workload = solution.workload;
  const Estimate& estimate = solution.estimate;
  const bool is_counted = has_counters(estimate.basis);
  if (rests_on_waits && is_counted && (!estimate.knows_waits || reads_in_bulk(workload.counters())))
    return Confidence::low;
  if (std::abs(margin) < kSlimMargin || (conclusion.bytes_that_fit_l2 && !is_counted)) return Confidence::low;
  const double misfit = std::abs(std::log(estimate.predicted_time_us.value_or(estimate.time_us) / estimate.time_us));
  const bool has_long_tail = workload.blocks > workload.wave_blocks() &&
                             waves_of(workload.blocks, workload.wave_blocks()).efficiency < kFullWaves;
  const bool has_rival = conclusion.unit && in_memory_system(*conclusion.unit) &&
                         pipes_together_us(estimate.demand) >= kNearlyFullPipes * estimate.time_us;
  const bool is_doubtful = has_rival || has_long_tail || margin < kClearMargin || !workload.device.calibrated ||
                           is_tiny(estimate) || conclusion.has_hidden_queue || conclusion.bytes_that_fit_l2 ||
                           misfit > std::log(kPoorPrediction);
  return lesser(estimate.confidence, is_doubtful ? Confidence::medium : Confidence::high);
}

// A profiler empties the caches before each launch, and a description cannot say what they hold.
std::optional<double> bytes_that_fit_l2(const Workload& workload, const Estimate& estimate,
                                        std::optional<Limiter> limiter) {
  const Observation& observation = workload.observation;
  const bool knows_caches = !observation.buffers.empty() || observation.timing.total_us || observation.simulation ||
                            (!has_counters(estimate.basis) && observation.timing.cache == CacheState::cold);
  if (knows_caches || (limiter != Limiter::dram && limiter != Limiter::memory_latency) ||
      !estimate.counted_busy_us[Unit::dram])
    return std::nullopt;
  const double bytes = observation.declared.bytes.value_or(workload.counters().dram_bytes().value_or(
      *estimate.counted_busy_us[Unit::dram] * workload.device.dram_read_gb_per_s * 1000));
  return bytes > 0 && bytes <= workload.device.l2_bytes ? std::optional(bytes) : std::nullopt;
}

// Small ones are left out, and the rest still sum to 1.
std::map<std::string, double> by_name(const Workload& workload, Shares shares) {
  if (leans_on_fp16(workload)) std::swap(shares[Limiter::fp32], shares[Limiter::fp16]);
  double sum = 0;
  for (const double share : shares.values) sum += share >= kLeastShareShown ? share : 0;
  std::map<std::string, double> named;
  for (const Limiter limiter : all_of<Limiter>()) {
    if (shares[limiter] >= kLeastShareShown) named[name_of(limiter)] = shares[limiter] / sum;
  }
  return named;
}

// Adds what all the solver's conclusions have. One that `rests_on_waits` is no better known than they are.
Conclusion solved(const Solution& solution, Conclusion conclusion, const Shares& shares, bool rests_on_waits) {
  const Estimate& estimate = solution.estimate;
  Bottleneck& bottleneck = conclusion.bottleneck;
  const double margin = margin_of(solution.time, bottleneck.verdict);
  conclusion.utilization = utilization_of(estimate);
  conclusion.headroom = headroom_of(estimate);
  conclusion.is_at_knee = margin < kClearMargin && !grid_is_small(solution.workload) && !is_tiny(estimate);
  conclusion.bytes_that_fit_l2 = bytes_that_fit_l2(solution.workload, estimate, bottleneck.limiter);
  bottleneck.basis = estimate.basis;
  bottleneck.confidence = confidence_of(solution, conclusion, margin, rests_on_waits);
  bottleneck.shares = by_name(solution.workload, shares);
  return conclusion;
}

std::optional<Unit> busiest_on(Side side, const Utilization& utilization) {
  std::optional<Unit> busiest;
  for (const Unit unit : all_of<Unit>()) {
    const bool on_side = side == Side::sm ? in_sm(unit) : side == Side::memory_system && in_memory_system(unit);
    if (on_side && utilization[unit] > (busiest ? utilization[*busiest] : 0.0)) busiest = unit;
  }
  return busiest;
}

}  // namespace

std::optional<Side> side_of(const Bottleneck& bottleneck) {
  if (bottleneck.verdict == Verdict::unknown) return std::nullopt;
  if (bottleneck.verdict == Verdict::latency) return Side::latency;
  return bottleneck.verdict == Verdict::compute || bottleneck.limiter == Limiter::l1_shared ? Side::sm
                                                                                            : Side::memory_system;
}

Conclusion by_unit(const Evidence& evidence) {
  const Solution& solution = *evidence.solution;
  const Estimate& estimate = solution.estimate;
  const auto [unit, shares] = limit_of(solution.workload, estimate, solution.time);
  const bool has_hidden_queue = in_memory_system(unit) && estimate.demand.time_of(unit) >
                                                              kHiddenQueue * estimate.counted_busy_us[unit].value_or(0);
  const bool is_held_by_several = !solution.time.is_saturated && executes_instructions(unit);
  return solved(solution,
                {.bottleneck = {verdict_of(unit), named_limiter(solution.workload, estimate, unit)},
                 .unit = unit,
                 .has_hidden_queue = has_hidden_queue},
                shares, is_held_by_several);
}

Conclusion by_wait(const Evidence& evidence, std::optional<Limiter> limiter) {
  const Solution& solution = *evidence.solution;
  // The rate at which blocks start is known without any stalls.
  const bool waits_for_starts = solution.time.starts_are_saturated && !is_tiny(solution.estimate) &&
                                solution.estimate.demand.busiest() == Unit::block_start;
  return solved(solution, {.bottleneck = {Verdict::latency, limiter}}, solution.time.shares, !waits_for_starts);
}

Conclusion by_peaks(const Evidence& evidence, Verdict verdict, std::optional<Limiter> limiter,
                    std::optional<Confidence> confidence) {
  const SpeedOfLight& peaks = *evidence.peaks;
  const double share = peaks.highest_share();
  return {.bottleneck = {verdict, limiter, basis_of(evidence.observation.counters.source), confidence},
          .utilization = peaks.utilization,
          .headroom = verdict != Verdict::unknown && share > 0 ? std::optional(std::max(1.0, 1 / share)) : std::nullopt,
          .unit = limiter ? std::optional(peaks.nearest) : std::nullopt};
}

// Experiments show only the side: atomics on one address leave both as flat as a full DRAM does. So a limiter is named
// only where other facts show it.
Conclusion by_experiments(const Evidence& evidence, const Conclusion& untested, Side side,
                          std::optional<Limiter> limiter, double deciding_slope) {
  const Bottleneck& modelled = untested.bottleneck;
  Conclusion conclusion{.utilization = untested.utilization,
                        .unit = busiest_on(side, untested.utilization),
                        .side = side,
                        .agrees_with_model = side == side_of(modelled)};
  const double busy = conclusion.unit ? *untested.utilization[*conclusion.unit] : 0;
  conclusion.keeps_models_limiter =
      conclusion.agrees_with_model && (modelled.limiter != Limiter::dram || busy >= kLeastFullShare);

  Bottleneck& bottleneck = conclusion.bottleneck;
  if (conclusion.keeps_models_limiter) {
    bottleneck = {
        .verdict = modelled.verdict, .limiter = limiter ? limiter : modelled.limiter, .shares = modelled.shares};
  } else if (side == Side::latency) {
    const bool lacks_loads = side_of(modelled) == Side::memory_system && !has_enough_in_flight(evidence.solution->law);
    bottleneck = {Verdict::latency, !limiter && lacks_loads ? Limiter::memory_latency : limiter};
  } else if (busy >= kNamesAUnit) {
    bottleneck = {verdict_of(*conclusion.unit), limiter_of(*conclusion.unit)};
  } else {
    bottleneck = {side == Side::sm ? Verdict::compute : Verdict::bandwidth};
  }
  bottleneck.basis = Basis::experiment;

  // What does not slow down on fewer SMs is known only not to be bound by them.
  const bool is_by_exclusion = side == Side::memory_system
                                   ? !bottleneck.limiter
                                   : limiter == Limiter::small_grid && !conclusion.agrees_with_model &&
                                         !evidence.solution->workload.leaves_most_sms_idle();
  const bool is_at_knee = std::abs(deciding_slope - kFollows) < kKneeHalfWidth;
  bottleneck.confidence = is_at_knee || is_by_exclusion ? Confidence::medium : Confidence::high;
  conclusion.headroom = conclusion.keeps_models_limiter && untested.source == VerdictSource::solver
                            ? untested.headroom
                            : measured_headroom(*evidence.experiments, side, untested.utilization);
  return conclusion;
}

Basis basis_without_verdict(const Evidence& evidence) {
  if (evidence.solution != nullptr) return evidence.solution->estimate.basis;
  if (evidence.observation.time_us) return Basis::timing;
  return evidence.observation.simulation ? Basis::simulation : Basis::description;
}

Conclusion without_verdict(const Evidence& evidence) {
  // Shares of a time that is only a lower bound would mean nothing.
  const bool has_shares = evidence.solution != nullptr && evidence.observation.time_us;
  return {.bottleneck = {.basis = basis_without_verdict(evidence)},
          .utilization = has_shares ? utilization_of(evidence.solution->estimate) : Utilization{}};
}

}  // namespace warpbound
