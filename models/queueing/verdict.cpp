#include "models/queueing/verdict.hpp"

#include <cmath>

#include "models/base/arithmetic.hpp"
#include "models/queueing/shares.hpp"
#include "models/queueing/solver.hpp"
#include "models/queueing/wave.hpp"

namespace warpbound {
namespace {

// Of the measured time, before room is made for the launch's overhead.
constexpr double kFullThroughout = 0.9;
// A cause with this share of a time outweighs all others together.
constexpr double kMajority = 0.5;
// Issue is at least as busy as the pipe that it feeds, so a pipe this close to it is the real limit.
constexpr double kPipeCloseToFeeder = 0.85;
// Reconciling that raises a unit's busy time this much has found a queue which the counters do not show.
constexpr double kHiddenQueue = 1.15;
// In a launch this short, starting and ending outweigh all else, and its shares of peak are mostly noise.
constexpr double kTinyLaunchUs = 2.5 * kLaunchOverheadUs;
// By how much of the time the verdict's side must lead the next.
constexpr double kClearMargin = 0.4;
constexpr double kSlimMargin = 0.08;
// A time that the model missed by this factor before it was told shows a mechanism that it lacks.
constexpr double kPoorPrediction = 1.5;
// With emptier waves, the last one is a limit of its own, and runs unlike the others.
constexpr double kFullWaves = 0.8;
constexpr double kLeastShareShown = 0.005;

// What the two experiments can tell apart.
struct Sides {
  double latency = 0, sm = 0, memory = 0;
};

Sides sides_of(const Shares& shares) {
  Sides sides;
  for (const Unit unit : all_of<Unit>()) {
    if (unit != Unit::block_start) (in_sm(unit) ? sides.sm : sides.memory) += shares[limiter_of(unit)];
  }
  sides.latency = 1 - sides.sm - sides.memory;
  return sides;
}

// On the SMs that have the most blocks.
double busy_share(const Subject& subject, const Reduction& reduction, Unit unit) {
  const double imbalance =
      static_cast<double>(round_up(subject.blocks, subject.device.sms)) / static_cast<double>(subject.blocks);
  return reduction.demand.time_of(unit) * (in_sm(unit) ? imbalance : 1) / reduction.time_us;
}

bool is_full(const Subject& subject, const Reduction& reduction, Unit unit) {
  if (in_sm(unit) && subject.leaves_most_sms_idle()) return false;
  return busy_share(subject, reduction, unit) >= saturated_share(unit);
}

Unit busiest_of(const Demand& demand, bool (*is_candidate)(Unit)) {
  std::optional<Unit> busiest;
  for (const Unit unit : all_of<Unit>()) {
    if (is_candidate(unit) && (!busiest || demand.time_of(unit) > demand.time_of(*busiest))) busiest = unit;
  }
  return busiest.value_or(Unit::dram);
}

Unit limiting_sm_unit(const Demand& demand) {
  const double l1_us = demand.busy_us[Unit::l1_shared];
  // Matrix instructions read their operands through shared memory's path, which so follows the tensor pipe.
  if (l1_us > pipes_together_us(demand) && demand.busy_us[Unit::tensor] <= kPipeCloseToFeeder * l1_us)
    return Unit::l1_shared;
  const Unit pipe = busiest_of(demand, [](Unit unit) { return executes_instructions(unit) && unit != Unit::issue; });
  return demand.busy_us[pipe] > kPipeCloseToFeeder * demand.busy_us[Unit::issue] ? pipe : Unit::issue;
}

std::optional<Limiter> latency_limiter(const Subject& subject, const Reduction& reduction, const Shares& shares) {
  if (grid_is_small(subject)) return Limiter::small_grid;
  if (reduction.time_us < kTinyLaunchUs || is_full(subject, reduction, Unit::block_start)) return Limiter::block_launch;
  if (!reduction.knows_waits) {
    // Of the kinds of wait, only memory's can be told from the units' shares.
    constexpr double clearly = 1.5;
    const auto& busy_us = reduction.demand.busy_us;
    const double sm_us = std::max({busy_us[Unit::issue], busy_us[Unit::l1_shared], busy_us[Unit::tensor]});
    return std::max(busy_us[Unit::dram], busy_us[Unit::l2]) > clearly * sm_us ? std::optional(Limiter::memory_latency)
                                                                              : std::nullopt;
  }
  if (reduction.demand.turnaround > kMajority) return Limiter::block_launch;
  return std::max({Limiter::memory_latency, Limiter::execution_latency, Limiter::barrier},
                  [&](Limiter a, Limiter b) { return shares[a] < shares[b]; });
}

// Of the SM's and the memory system's units, the one on the side that more of the time follows.
Unit nearest_limit(const Demand& demand, const Sides& sides) {
  constexpr double hardly = 0.02;
  const bool is_sm = sides.sm + sides.memory > hardly ? sides.sm > sides.memory : in_sm(demand.busiest());
  return is_sm ? limiting_sm_unit(demand) : busiest_of(demand, in_memory_system);
}

Confidence confidence_of(const Subject& subject, const Reduction& reduction, const VerdictFacts& facts, double margin) {
  // Latency is what is left when no unit is full, so it is no better known than the waits.
  const bool rests_on_waits = (!facts.is_saturated || facts.is_held_by_several) && has_counters(reduction.basis);
  if (rests_on_waits && (!reduction.knows_waits || reads_in_bulk(subject.counters()))) return Confidence::low;
  if (std::abs(margin) < kSlimMargin) return Confidence::low;
  const double misfit = std::abs(std::log(reduction.predicted_time_us.value_or(reduction.time_us) / reduction.time_us));
  const bool has_long_tail =
      subject.blocks > subject.wave_blocks() && waves_of(subject.blocks, subject.wave_blocks()).efficiency < kFullWaves;
  const bool is_doubtful = has_long_tail || margin < kClearMargin || !subject.device.calibrated || facts.is_tiny ||
                           facts.has_hidden_queue || misfit > std::log(kPoorPrediction);
  return lesser(reduction.confidence, is_doubtful ? Confidence::medium : Confidence::high);
}

// A profiler empties the caches before each launch, and a description cannot say what they hold.
std::optional<double> bytes_that_fit_l2(const Subject& subject, const Reduction& reduction,
                                        const Bottleneck& bottleneck) {
  const Observation& observation = subject.observation;
  const bool knows_caches = !observation.buffers.empty() || observation.timing.total_us || observation.simulation ||
                            (!has_counters(reduction.basis) && observation.timing.cache == CacheState::cold);
  if (knows_caches || (bottleneck.limiter != Limiter::dram && bottleneck.limiter != Limiter::memory_latency) ||
      !reduction.counted_busy_us[Unit::dram])
    return std::nullopt;
  const double bytes = observation.declared.bytes.value_or(subject.counters().dram_bytes().value_or(
      *reduction.counted_busy_us[Unit::dram] * subject.device.dram_read_gb_per_s * 1000));
  return bytes > 0 && bytes <= subject.device.l2_bytes ? std::optional(bytes) : std::nullopt;
}

// Small ones are left out, and the rest still sum to 1.
std::map<std::string, double> named(const Shares& shares) {
  double sum = 0;
  for (const double share : shares.values) sum += share >= kLeastShareShown ? share : 0;
  std::map<std::string, double> by_name;
  for (const Limiter limiter : all_of<Limiter>()) {
    if (shares[limiter] >= kLeastShareShown) by_name[name_of(limiter)] = shares[limiter] / sum;
  }
  return by_name;
}

}  // namespace

Bottleneck bound_by(Unit unit) {
  const Verdict verdict = unit == Unit::block_start     ? Verdict::latency
                          : executes_instructions(unit) ? Verdict::compute
                                                        : Verdict::bandwidth;
  return {.verdict = verdict, .limiter = limiter_of(unit)};
}

VerdictFacts decide_verdict(const Subject& subject, const Reduction& reduction) {
  const Demand& demand = reduction.demand;
  Shares shares = shares_of(subject, demand);
  const Sides sides = sides_of(shares);
  VerdictFacts facts{.unit = nearest_limit(demand, sides), .is_tiny = reduction.time_us < kTinyLaunchUs};
  // A matrix product's tiles keep L2 and the path into L1 busy too, at the pace that the tensor pipe sets.
  if (facts.unit != Unit::dram && is_full(subject, reduction, Unit::tensor)) facts.unit = Unit::tensor;
  const bool starts_too_slowly = demand.busiest() == Unit::block_start &&
                                 is_full(subject, reduction, Unit::block_start) && sides.latency >= kMajority;
  const bool one_is_full = is_full(subject, reduction, facts.unit) ||
                           (in_sm(facts.unit) && is_full(subject, reduction, busiest_of(demand, in_sm)));
  // Reconciling makes room for the launch's overhead, which must not hide a unit that was full throughout.
  const double full_share = reduction.knows_waits ? kFullThroughout : saturated_share(facts.unit);
  const bool was_full =
      reduction.basis != Basis::simulation && reduction.counted_busy_us[facts.unit] >= full_share * reduction.time_us;
  const bool is_limit = !facts.is_tiny && !starts_too_slowly && (one_is_full || was_full || sides.latency < kMajority);
  // A saturated unit is the limit, however little was counted of the others.
  const bool counted_as_full = has_counters(reduction.basis) &&
                               reduction.counted_busy_us[facts.unit] >= saturated_share(Unit::dram) * reduction.time_us;

  Bottleneck& bottleneck = facts.bottleneck;
  if (is_limit && (reduction.settled || counted_as_full)) {
    bottleneck = bound_by(facts.unit);
    if (facts.unit == Unit::issue && !reduction.knows_pipes) bottleneck.limiter.reset();
    facts.is_saturated = true;
    facts.is_held_by_several = !one_is_full && !was_full && executes_instructions(facts.unit);
    facts.has_hidden_queue =
        in_memory_system(facts.unit) &&
        demand.time_of(facts.unit) > kHiddenQueue * reduction.counted_busy_us[facts.unit].value_or(0);
  } else if (reduction.settled) {
    bottleneck = {.verdict = Verdict::latency, .limiter = latency_limiter(subject, reduction, shares)};
    facts.is_saturated = starts_too_slowly && !facts.is_tiny;
    if (facts.is_saturated) facts.unit = Unit::block_start;
  }
  bottleneck.basis = reduction.basis;
  if (bottleneck.verdict == Verdict::unknown) return facts;

  const auto [own, other] = in_sm(facts.unit) ? std::pair(sides.sm, sides.memory) : std::pair(sides.memory, sides.sm);
  const double margin = is_limit ? own - std::max(other, sides.latency) : sides.latency - std::max(own, other);
  facts.is_at_knee = margin < kClearMargin && !grid_is_small(subject) && !facts.is_tiny;
  bottleneck.confidence = confidence_of(subject, reduction, facts, margin);
  facts.bytes_that_fit_l2 = bytes_that_fit_l2(subject, reduction, bottleneck);
  if (facts.bytes_that_fit_l2)
    bottleneck.confidence =
        lesser(*bottleneck.confidence, has_counters(reduction.basis) ? Confidence::medium : Confidence::low);
  if (leans_on_fp16(subject)) {
    std::swap(shares[Limiter::fp32], shares[Limiter::fp16]);
    if (bottleneck.limiter == Limiter::fp32) bottleneck.limiter = Limiter::fp16;
  }
  bottleneck.shares = named(shares);
  return facts;
}

}  // namespace warpbound
