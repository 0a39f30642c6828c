#include "models/verdict.hpp"

#include "models/arithmetic.hpp"
#include "models/solver.hpp"
#include "models/strings.hpp"
#include "models/wording.hpp"

namespace warpbound {
namespace {

// A unit is the limit when most of the time follows it...
constexpr double kDecisiveSensitivity = 0.5;
// ...or when it is so busy that no amount of concurrency would gain much. The memory system's knee is softer.
constexpr double kSaturatedSmUnit = 0.8;
constexpr double kSaturatedMemory = 0.85;
// A tiled matrix product fills and drains its pipeline for every tile, which no added concurrency would hide.
constexpr double kSaturatedTensor = 0.7;
// Issue is at least as busy as the pipe that it feeds, so a pipe this close to it is the real limit.
constexpr double kPipeCloseToFeeder = 0.85;
// Reconciling that raises a unit's busy time this much has found a queue which the counters do not show.
constexpr double kHiddenQueue = 1.15;
// A launch that keeps fewer of the SMs busy is limited by its grid, however hard those work.
constexpr double kMostSmsIdle = 0.5;

// On the SMs that have the most blocks.
double busy_share(const Subject& subject, const Reduction& reduction, Unit unit) {
  const double imbalance =
      static_cast<double>(round_up(subject.blocks, subject.device.sms)) / static_cast<double>(subject.blocks);
  return reduction.demand.busy_us[unit] * (in_sm(unit) ? imbalance : 1) / reduction.time_us;
}

bool saturates(const Subject& subject, const Reduction& reduction, Unit unit) {
  if (in_sm(unit) && static_cast<double>(subject.blocks) < kMostSmsIdle * subject.device.sms) return false;
  if (busy_share(subject, reduction, Unit::tensor) >= kSaturatedTensor) return true;
  return busy_share(subject, reduction, unit) >= (in_sm(unit) ? kSaturatedSmUnit : kSaturatedMemory) ||
         sensitivity(reduction.demand, subject.device, subject.blocks_per_sm, unit) >= kDecisiveSensitivity;
}

Unit limiting_unit(const Demand& demand) {
  Unit unit = demand.busiest();
  // Matrix instructions read their operands through shared memory's path, which so follows the tensor pipe.
  if (unit == Unit::l1_shared && demand.busy_us[Unit::tensor] > kPipeCloseToFeeder * demand.busy_us[unit])
    return Unit::tensor;
  if (unit != Unit::issue) return unit;
  double most_us = kPipeCloseToFeeder * demand.busy_us[Unit::issue];
  for (const Pipe pipe : all_of<Pipe>()) {
    if (demand.busy_us[unit_of(pipe)] > most_us) {
      unit = unit_of(pipe);
      most_us = demand.busy_us[unit];
    }
  }
  return unit;
}

bool grid_is_small(const Subject& subject) {
  constexpr double most_places_filled = 0.75;
  return static_cast<double>(subject.blocks) < most_places_filled * static_cast<double>(subject.wave_blocks());
}

std::optional<Limiter> latency_limiter(const Subject& subject, const Reduction& reduction) {
  const Demand& demand = reduction.demand;
  if (grid_is_small(subject)) return Limiter::small_grid;
  if (!reduction.knows_waits) {
    // Of the kinds of wait, only memory's can be told from the units' shares.
    constexpr double clearly = 1.5;
    const auto& busy_us = demand.busy_us;
    const double sm_us = std::max({busy_us[Unit::issue], busy_us[Unit::l1_shared], busy_us[Unit::tensor]});
    return std::max(busy_us[Unit::dram], busy_us[Unit::l2]) > clearly * sm_us ? std::optional(Limiter::memory_latency)
                                                                              : std::nullopt;
  }
  const double working = 1 - demand.turnaround;
  const double memory = demand.memory_wait * (1 - demand.barrier_wait / working);
  const double execution = working - demand.barrier_wait - memory;
  if (demand.turnaround > working) return Limiter::block_launch;
  if (demand.memory_wait > working / 2) return Limiter::memory_latency;
  return demand.barrier_wait > std::max(memory, execution) ? Limiter::barrier : Limiter::execution_latency;
}

std::string share_text(const Reduction& reduction, Unit unit) {
  const double busy_us = reduction.counted_busy_us[unit].value_or(0);
  const bool is_whole_sm = unit == Unit::issue && !reduction.knows_pipes;
  return concat(is_whole_sm ? "the SM" : unit_label(unit),
                reduction.basis == Basis::description ? " would run" : " runs", " at ",
                percent_text(std::min(1.0, busy_us / reduction.time_us)), " of its ceiling");
}

void explain_saturation(const Subject& subject, const Reduction& reduction, const LittlesLaw& law, Unit unit,
                        std::vector<std::string>& evidence) {
  if (unit == Unit::block_start) {
    evidence.push_back(concat("Starting ", plural(subject.blocks, "block"), " at ",
                              number_text(subject.device.block_starts_per_us), " per microsecond takes ",
                              time_text(reduction.counted_busy_us[unit].value_or(0)), " by itself."));
    return;
  }
  evidence.push_back(concat("The busiest unit is the limit: ", share_text(reduction, unit), "."));
  const bool hidden = reduction.demand.busy_us[unit] > kHiddenQueue * reduction.counted_busy_us[unit].value_or(0);
  if (hidden && in_memory_system(unit)) {
    evidence.push_back(concat(law.latency_cycles ? concat("Loads take ", number_text(*law.latency_cycles), " cycles")
                                                 : "Warps wait for memory",
                              ", far longer than when idle: its queue is full. This access pattern gets less than the "
                              "streaming ceiling."));
  }
}

void explain_latency(const Subject& subject, const Reduction& reduction, const LittlesLaw& law,
                     std::optional<Limiter> limiter, std::vector<std::string>& evidence) {
  const Demand& demand = reduction.demand;
  evidence.push_back(concat("No unit is saturated: at most, ", share_text(reduction, limiting_unit(demand)), "."));
  if (limiter == Limiter::small_grid) {
    evidence.push_back(concat("The grid has ", plural(subject.blocks, "block"), "; the GPU holds ",
                              count_text(subject.wave_blocks()), " at once."));
  } else if (limiter == Limiter::memory_latency && law.bytes_in_flight_per_sm && law.bytes_needed_per_sm) {
    evidence.push_back(concat("Each SM keeps ", bytes_text(*law.bytes_in_flight_per_sm),
                              " of reads in flight; saturating DRAM takes ", bytes_text(*law.bytes_needed_per_sm),
                              "."));
  } else if (reduction.knows_waits) {
    evidence.push_back(concat("With nothing queueing, a block spends ", percent_text(demand.memory_wait),
                              " of its life on memory, ", percent_text(demand.barrier_wait), " at barriers and ",
                              percent_text(demand.turnaround), " being replaced; the rest is dependent instructions."));
  }
}

}  // namespace

Bottleneck bound_by(Unit unit) {
  const Verdict verdict = unit == Unit::block_start     ? Verdict::latency
                          : executes_instructions(unit) ? Verdict::compute
                                                        : Verdict::bandwidth;
  return {.verdict = verdict, .limiter = static_cast<Limiter>(unit)};
}

Bottleneck judge(const Subject& subject, const Reduction& reduction, const LittlesLaw& law) {
  const Unit unit = limiting_unit(reduction.demand);
  const bool saturated = saturates(subject, reduction, reduction.demand.busiest());
  // A saturated unit is the limit, however little was counted of the others.
  const bool counted_as_saturated =
      reduction.basis == Basis::counters && reduction.counted_busy_us[unit] >= kSaturatedMemory * reduction.time_us;
  Bottleneck bottleneck;
  if (saturated && (reduction.settled || counted_as_saturated)) {
    bottleneck = bound_by(unit);
    explain_saturation(subject, reduction, law, unit, bottleneck.evidence);
    if (unit == Unit::issue && !reduction.knows_pipes) {
      bottleneck.limiter.reset();
      bottleneck.evidence.emplace_back("Which pipe it is was not counted.");
    }
  } else if (reduction.settled) {
    bottleneck = {.verdict = Verdict::latency, .limiter = latency_limiter(subject, reduction)};
    explain_latency(subject, reduction, law, bottleneck.limiter, bottleneck.evidence);
  }
  bottleneck.basis = reduction.basis;
  bottleneck.evidence.insert(bottleneck.evidence.end(), reduction.caveats.begin(), reduction.caveats.end());
  if (bottleneck.verdict == Verdict::unknown) return bottleneck;

  constexpr double knee_half_width = 0.15;
  const double follows =
      sensitivity(reduction.demand, subject.device, subject.blocks_per_sm, reduction.demand.busiest());
  const bool at_knee =
      std::abs(follows - kDecisiveSensitivity) < knee_half_width || (saturated && follows < kDecisiveSensitivity);
  if (at_knee && !grid_is_small(subject)) {
    bottleneck.evidence.push_back(concat("It is near the knee: both latency and ", unit_label(unit), " matter."));
  }
  const bool doubtful = at_knee || !subject.device.calibrated;
  bottleneck.confidence = std::min(reduction.confidence, doubtful ? Confidence::medium : Confidence::high);
  if (subject.profile.source == ProfileSource::data_sheet || subject.profile.source == ProfileSource::attributes) {
    bottleneck.evidence.emplace_back(
        "This GPU is not calibrated: its ceilings, latencies and bytes needed are estimates from its specifications.");
  }
  return bottleneck;
}

std::string_view limiter_phrase(Limiter limiter) {
  constexpr EnumMap<Limiter, std::string_view> phrases{
      {"DRAM", "L2", "L1 and shared memory", "FP32 pipe", "FP64 pipe", "integer pipe", "special-function pipe",
       "tensor pipe", "instruction issue", "blocks cannot start fast enough", "too few loads in flight",
       "dependent instructions", "waiting at barriers", "the grid is too small"}};
  return phrases[limiter];
}

}  // namespace warpbound
