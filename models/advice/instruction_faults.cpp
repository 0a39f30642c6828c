#include "models/advice/instruction_faults.hpp"

#include <algorithm>
#include <cmath>

#include "models/advice/authors.hpp"
#include "models/advice/floor.hpp"
#include "models/data/chip_traits.hpp"

namespace warpbound {

namespace {

// Recognises a block-wide reduction, and returns the share of its instructions that would be left with warp shuffles.
std::optional<double> share_left_by_shuffles(const FindingContext& context, double stalled) {
  constexpr double least_stalled = 0.05;
  constexpr double most_loads = 2.5;    // of a warp
  constexpr double most_results = 2.5;  // of a block
  constexpr double with_shuffles = 38;  // instructions of a warp: loading, five levels, and a share of the last five
  constexpr double worthwhile = 0.6;
  constexpr double least_left = 0.25;  // Beyond that, the instructions are not the tree's.
  const Counters& counters = context.counters();
  const Workload& workload = context.workload;
  const bool reduces =
      counters[Counter::global_load_requests] > 0.0 &&
      counters.or_zero(Counter::global_load_requests) <= most_loads * workload.warps() &&
      counters.has(Counter::global_store_requests) &&
      counters.or_zero(Counter::global_store_requests) < most_results * static_cast<double>(workload.blocks);
  const double left = with_shuffles * workload.warps() / std::max(1.0, counters.or_zero(Counter::instructions));
  return reduces && stalled > least_stalled && workload.needs.warps() > 1 && left < worthwhile
             ? std::optional(std::max(left, least_left))
             : std::nullopt;
}

}  // namespace

std::optional<Fault<Divergence>> find_divergence(const FindingContext& context) {
  constexpr double tolerable = 0.8;
  const auto threads = context.counters().ratio(Counter::thread_instructions, Counter::instructions);
  const BlockNeeds& needs = context.workload.needs;
  const double launched = static_cast<double>(needs.threads) / needs.warps();
  if (!(threads > 0.0) || *threads > tolerable * launched) return std::nullopt;
  // Single threads start bulk copies and asynchronous products, by design.
  if (needs.tensor_memory || (reads_in_bulk(context.counters()) && multiplies_matrices(context))) return std::nullopt;
  const double active = *threads / launched;
  Demand demand = context.demand();
  // One elected thread drives the tensor pipe for its whole warp, so idle lanes cost that pipe nothing.
  const double tensor_us = demand.busy_us[Unit::tensor];
  demand.scale_sm_units(active);
  demand.busy_us[Unit::tensor] = tensor_us;
  scale_execution(demand, active);
  return Fault<Divergence>{{*threads}, {.demand = demand, .stall = "branch", .cost = LineCost::idle_lanes}};
}

std::optional<Fault<BarrierWaits>> find_barrier_waits(const FindingContext& context) {
  constexpr double tolerable = 0.15;
  constexpr double barriers_left = 0.3;
  const double stalled = context.counters().ratio(Counter::stall_barrier, Counter::warp_cycles).value_or(0);
  // Triton reduces with shuffles already.
  const bool is_triton = author_of(context.workload.observation) == Author::triton;
  const std::optional<double> shuffled = is_triton ? std::nullopt : share_left_by_shuffles(context, stalled);
  // Behind a saturated unit, warps would only wait somewhere else.
  if (!shuffled && (stalled <= tolerable || context.assessment.bottleneck.verdict != Verdict::latency))
    return std::nullopt;
  Demand demand = context.demand();
  if (shuffled) {
    demand.scale_sm_units(*shuffled);
    scale_execution(demand, *shuffled);
  } else {
    scale_wait(demand, demand.barrier_wait, barriers_left);
  }
  return Fault<BarrierWaits>{{stalled, shuffled.has_value()},
                             {.demand = demand, .stall = "barrier", .cost = LineCost::barrier_wait}};
}

std::optional<Fault<SlowDoubles>> find_slow_doubles(const FindingContext& context) {
  constexpr double weak = 8;
  // A literal brings two conversions for a few operations; real FP64 code has next to none.
  constexpr double most_operations_per_conversion = 4;
  const auto& rates = context.workload.device.pipe_gops;
  const double slower = rates[Pipe::fp32].value_or(1) / rates[Pipe::fp64].value_or(1);
  const Counters& counters = context.counters();
  const double doubles = instructions_at(context, Counter::fp64_busy, context.workload.profile.limits().fp64_lanes);
  const double special = instructions_at(context, Counter::special_busy, kSpecialLanes);
  const double conversions =
      std::min({special, 2 * doubles, counters[Counter::conversions].value_or(special * kWarpSize) / kWarpSize});
  const bool converts = doubles > 0 && most_operations_per_conversion * conversions >= doubles;
  Demand demand = context.demand();
  if (demand.busy_us[Unit::fp64] <= 0 || (slower < weak && !converts)) return std::nullopt;
  demand.busy_us[Unit::fp32] += demand.busy_us[Unit::fp64] / slower;
  demand.busy_us[Unit::fp64] = 0;
  if (converts) {
    const double kept = std::max(0.0, 1 - conversions / std::max(conversions, counters.or_zero(Counter::instructions)));
    demand.busy_us[Unit::special] *= 1 - conversions / special;
    demand.busy_us[Unit::issue] *= kept;
    demand.interference = 1;
    scale_execution(demand, kept / 2);  // Conversions take several times as long as other instructions.
  }
  return Fault<SlowDoubles>{{slower, converts}, {.demand = demand, .stall = "pipe_full", .cost = LineCost::fp64}};
}

std::optional<Fault<ExactMath>> find_exact_math(const FindingContext& context) {
  // The exact functions use the special-function pipe as often as the intrinsics do, and add about this many
  // instructions each time: range estimate and polynomials, and tests for special cases on the integer pipe.
  constexpr double added_each = 16;
  constexpr double fewest_each = 14;
  constexpr double most_each = 40;
  constexpr double fewest_tests_each = 2.5;
  constexpr double least_kept = 0.2;
  constexpr double hardly = 0.1;
  const Counters& counters = context.counters();
  const double special = instructions_at(context, Counter::special_busy, kSpecialLanes);
  const double each = counters.or_zero(Counter::instructions) / std::max(1.0, special);
  // Dividing integers looks the same, but for its multiplications on the heavy half of the FMA pipe.
  const bool is_floating = counters.has(Counter::fma_busy) &&
                           counters.or_zero(Counter::fma_heavy_busy) <= counters.or_zero(Counter::fma_busy) &&
                           counters.or_zero(Counter::fp64_busy) + counters.or_zero(Counter::tensor_busy) <
                               hardly * counters.or_zero(Counter::fma_busy);
  if (context.assessment.bottleneck.verdict != Verdict::compute || !is_floating || each < fewest_each ||
      each > most_each || instructions_at(context, Counter::alu_busy, kIntegerLanes) < fewest_tests_each * special)
    return std::nullopt;
  const double kept = std::max(least_kept, 1 - added_each / each);
  Demand demand = context.demand();
  for (const Unit unit : {Unit::issue, Unit::fp32, Unit::integer}) demand.busy_us[unit] *= kept;
  scale_execution(demand, kept);
  return Fault<ExactMath>{{each}, {.demand = demand, .stall = "pipe_full", .cost = LineCost::special}};
}

std::optional<Fault<Divisions>> find_divisions(const FindingContext& context) {
  constexpr double left_of_each = 0.15;  // a multiplication and shifts
  const double share = std::min(1.0, simulated_cost(context, LineCost::divisions) /
                                         std::max(1.0, context.counters().or_zero(Counter::instructions)));
  if (share <= 0) return std::nullopt;
  const double kept = 1 - share * (1 - left_of_each);
  Demand demand = context.demand();
  // Each takes a reciprocal and two conversions.
  for (const Unit unit : {Unit::issue, Unit::integer, Unit::special}) demand.busy_us[unit] *= kept;
  scale_execution(demand, kept);
  return Fault<Divisions>{{share}, {.demand = demand, .cost = LineCost::divisions}};
}

}  // namespace warpbound
