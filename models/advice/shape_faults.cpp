#include "models/advice/shape_faults.hpp"

#include <algorithm>

#include "models/advice/authors.hpp"
#include "models/advice/tile_plan.hpp"
#include "models/advice/tiling_faults.hpp"
#include "models/advice/triton_shapes.hpp"
#include "models/base/arithmetic.hpp"

namespace warpbound {
namespace {

// The smallest split of each block's work that gains nearly as much as a full wave would.
std::optional<int> smallest_split(const FindingContext& context, const Fix& full) {
  constexpr double nearly = 0.97;
  const Workload& workload = context.workload;
  const double wanted = nearly * speedup_of(context, full);
  for (int split = 2; split * workload.blocks < 2 * workload.wave_blocks(); split *= 2) {
    if (speedup_of(context, {regridded(full.demand, split * workload.blocks)}) >= wanted) return split;
  }
  return std::nullopt;
}

// Triton's threads take more of a larger tile, and load it together. Those that had no element of their own get one.
Fault<ShortBlocks> with_fuller_programs(const FindingContext& context) {
  constexpr int most_factor = 32;
  const Workload& workload = context.workload;
  const double elements = elements_per_thread(workload);
  const double element_bytes = workload.observation.tiling.value_or(Tiling{}).element_bytes;
  std::optional<Fault<ShortBlocks>> best;
  for (int factor = 2; factor <= most_factor; factor *= 2) {
    Demand demand = regridded(context.demand(), divide_up(workload.blocks, factor));
    const auto loads = [&](double each) { return std::ceil(each * element_bytes / kWidestLoadBytes); };
    const double kept_loads = loads(factor * elements) / loads(elements) / factor;
    const double kept = std::ceil(factor * elements) / std::ceil(elements) / factor;
    demand.scale_sm_units((kept + kept_loads) / 2);
    scale_execution(demand, (kept + kept_loads) / 2);
    scale_memory_wait(demand, 1.0 / factor);
    widen_loads(context, demand, factor * std::min(1.0, elements * factor));
    const Fix fix{.demand = demand, .change = with_more_for_each_block(workload, factor)};
    if (best && speedup_of(context, fix) < kWorthwhileSpeedup * speedup_of(context, best->fix)) break;
    best = {{workload.needs.threads, factor, false}, fix};
  }
  return best.value();
}

// Each part of a split product writes its tile as FP32 sums, and something reads them again to add them up.
double speedup_with_partial_sums(const FindingContext& context, const TilePlan& plan, const Fix& split) {
  const Workload& workload = context.workload;
  const double bytes =
      2 * sizeof(float) * plan.sums() * static_cast<double>(workload.blocks * split.change.split.value_or(1));
  return 1 / (1 / speedup_of(context, split) + bytes / workload.device.l2_gb_per_s / 1000 / context.estimate.time_us);
}

// Smaller tiles make more blocks too, and need no rewrite. In attention only fewer rows would.
Fix smaller_tile_or(const FindingContext& context, const TilePlan& plan, Fix split) {
  constexpr int most_shrinkage = 16;
  if (plan.tiling().is_chained || is_persistent(context.workload)) return split;
  split.most_speedup = speedup_with_partial_sums(context, plan, split);
  double wanted = *split.most_speedup / kWorthARewrite;
  Fix best = split;
  for (int shrinkage = 2; shrinkage <= most_shrinkage; shrinkage *= 2) {
    const std::optional<Fix> smaller = with_tile_grown(context, 1.0 / shrinkage);
    const double speedup = smaller ? speedup_of(context, *smaller) : 0;
    if (!smaller || speedup < std::max(wanted, kWorthwhileSpeedup)) continue;
    best = *smaller;
    wanted = kWorthwhileSpeedup * speedup;
  }
  return best;
}

}  // namespace

std::optional<Fault<SmallGrid>> find_small_grid(const FindingContext& context) {
  const Workload& workload = context.workload;
  const bool leaves_sms_idle = workload.blocks < workload.device.sms;
  // Experiments also blame the grid for a nearly empty last wave, which is find_tail_wave()'s to name.
  const bool leaves_places_empty =
      context.assessment.bottleneck.limiter == Limiter::small_grid && workload.blocks < workload.wave_blocks();
  if (!leaves_places_empty && !leaves_sms_idle) return std::nullopt;
  Fix fix{regridded(context.demand(), workload.wave_blocks())};
  if (!workload.observation.simulation) restore_streaming(context, fix.demand);
  if (author_of(workload.observation) == Author::triton) fix.change.split = smallest_split(context, fix);
  if (!fix.change.split) fix.change.blocks = workload.wave_blocks();
  if (const std::optional<TilePlan> plan = TilePlan::of(context)) fix = smaller_tile_or(context, *plan, fix);
  return Fault<SmallGrid>{{workload.blocks, workload.wave_blocks(), !workload.observation.resources.registers}, fix};
}

std::optional<Fault<TailWave>> find_tail_wave(const FindingContext& context) {
  const Workload& workload = context.workload;
  if (!context.assessment.occupancy.blocks_per_sm) return std::nullopt;  // The size of a wave would be a guess.
  // Blocks that are all resident still take turns at the units of their SM.
  const bool is_within_a_wave = workload.blocks < workload.wave_blocks();
  const std::int64_t wave = is_within_a_wave ? workload.device.sms : workload.wave_blocks();
  if (workload.blocks <= wave || workload.blocks % wave == 0) return std::nullopt;
  TailWave tail{workload.blocks / wave, wave, workload.blocks % wave, is_within_a_wave};
  // A product's blocks are its tiles, so it has more of them only with smaller tiles, which read their inputs more
  // often.
  tail.has_tiles = uses_tensor_pipe(context.counters()) && author_of(workload.observation) != Author::library;
  std::optional<Fix> fix = tail.has_tiles ? with_tile_grown(context, 1.0 / 2)
                                          : Fix{.demand = regridded(context.demand(), tail.full_waves * wave),
                                                .change = {.blocks = tail.full_waves * wave}};
  if (!fix) return std::nullopt;
  // Fewer blocks also save their starts, for which the empty places are not to blame.
  fix->most_speedup = 1 / waves_of(workload.blocks, wave).efficiency;
  return Fault<TailWave>{tail, *fix};
}

std::optional<Fault<ShortBlocks>> find_short_blocks(const FindingContext& context) {
  constexpr int roomy_block = 256;
  constexpr int items_per_thread = 4;
  const Workload& workload = context.workload;
  if (context.assessment.bottleneck.limiter != Limiter::block_launch) return std::nullopt;
  if (elements_per_thread(workload) > 0) return with_fuller_programs(context);
  const int factor =
      std::min(roomy_block, workload.observation.resources.max_threads.value_or(roomy_block)) / workload.needs.threads;
  const int merged_blocks_per_sm =
      factor >= 2 ? blocks_per_sm_with(workload, {.threads = factor * workload.needs.threads,
                                                  .shared_bytes = factor * workload.needs.shared_bytes()})
                  : 0;
  if (merged_blocks_per_sm == 0) {
    return Fault<ShortBlocks>{{workload.needs.threads, items_per_thread, false},
                              {.demand = regridded(context.demand(), divide_up(workload.blocks, items_per_thread)),
                               .change = with_more_for_each_block(workload, items_per_thread)}};
  }
  Demand demand = context.demand();
  demand.blocks = divide_up(workload.blocks, factor);
  demand.busy_us[Unit::block_start] /= factor;
  const double longer = turnaround_cycles(factor * demand.warps_per_block) / turnaround_cycles(demand.warps_per_block);
  scale_wait(demand, demand.turnaround, longer);
  demand.warps_per_block *= factor;
  Suggestion change{.block = factor * workload.needs.threads};
  if (author_of(workload.observation) == Author::triton) {
    change = with_more_for_each_block(workload, factor);
    change.num_warps = demand.warps_per_block;
  }
  return Fault<ShortBlocks>{{workload.needs.threads, factor, true},
                            {.demand = demand, .blocks_per_sm = merged_blocks_per_sm, .change = change}};
}

std::optional<Fault<PartialWarps>> find_partial_warps(const FindingContext& context) {
  const Workload& workload = context.workload;
  const int whole = workload.needs.warps() * kWarpSize;
  if (whole == workload.needs.threads) return std::nullopt;
  const double used = static_cast<double>(workload.needs.threads) / whole;
  Demand demand = context.demand();
  demand.blocks = std::max<std::int64_t>(1, std::llround(static_cast<double>(demand.blocks) * used));
  demand.busy_us[Unit::block_start] *= used;
  demand.scale_sm_units(used);
  restore_streaming(context, demand);
  return Fault<PartialWarps>{{workload.needs.threads, whole, 1 - used}, {.demand = demand, .change = {.block = whole}}};
}

std::optional<Fault<MoreBlocks>> find_low_occupancy(const FindingContext& context) {
  // Occupancy is to blame only where warps are short: a kernel that saturates a unit is healthy at any occupancy.
  if (context.assessment.bottleneck.verdict != Verdict::latency) return std::nullopt;
  const auto step = find_more_blocks(context.workload, context.demand(), context.assessment.occupancy);
  if (!step) return std::nullopt;
  Fix fix{.demand = context.demand(), .blocks_per_sm = step->blocks_per_sm};
  for (const MoreBlocks::Cut& cut : step->cuts) {
    if (cut.resource == Resource::registers) fix.change.max_registers = cut.most;
    if (cut.resource == Resource::shared_memory) fix.change.max_shared_bytes = cut.most;
  }
  if (const std::optional<TilePlan> own = TilePlan::of(context)) {
    const std::optional<TilePlan> plan = own->with_room_for(step->blocks_per_sm);
    if (!plan) return std::nullopt;
    fix.change = plan->change();
  }
  return Fault<MoreBlocks>{*step, fix};
}

}  // namespace warpbound
