#include "models/advice/shape_faults.hpp"

#include <algorithm>

#include "models/base/arithmetic.hpp"

namespace warpbound {
std::optional<Fault<SmallGrid>> find_small_grid(const FindingContext& context) {
  const Workload& workload = context.workload;
  const bool leaves_sms_idle = workload.blocks < workload.device.sms;
  // Experiments also blame the grid for a nearly empty last wave, which is find_tail_wave()'s to name.
  const bool leaves_places_empty =
      context.assessment.bottleneck.limiter == Limiter::small_grid && workload.blocks < workload.wave_blocks();
  if (!leaves_places_empty && !leaves_sms_idle) return std::nullopt;
  return Fault<SmallGrid>{{workload.blocks, workload.wave_blocks(), !workload.observation.resources.registers},
                          {regridded(context.demand(), workload.wave_blocks())}};
}

std::optional<Fault<TailWave>> find_tail_wave(const FindingContext& context) {
  const Workload& workload = context.workload;
  if (!context.assessment.occupancy.blocks_per_sm) return std::nullopt;  // The size of a wave would be a guess.
  const std::int64_t wave = workload.wave_blocks();
  if (workload.blocks <= wave || workload.blocks % wave == 0) return std::nullopt;
  const TailWave tail{workload.blocks / wave, wave, workload.blocks % wave};
  // Fewer blocks also save their starts, for which the empty places are not to blame.
  return Fault<TailWave>{tail,
                         {.demand = regridded(context.demand(), tail.full_waves * wave),
                          .most_speedup = 1 / waves_of(workload.blocks, wave).efficiency}};
}

std::optional<Fault<ShortBlocks>> find_short_blocks(const FindingContext& context) {
  constexpr int roomy_block = 256;
  constexpr int items_per_thread = 4;
  const Workload& workload = context.workload;
  if (context.assessment.bottleneck.limiter != Limiter::block_launch) return std::nullopt;
  const int factor =
      std::min(roomy_block, workload.observation.resources.max_threads.value_or(roomy_block)) / workload.needs.threads;
  const int merged_blocks_per_sm =
      factor >= 2 ? blocks_per_sm_with(workload, factor * workload.needs.threads, factor) : 0;
  if (merged_blocks_per_sm == 0) {
    return Fault<ShortBlocks>{{workload.needs.threads, items_per_thread, false},
                              {regridded(context.demand(), divide_up(workload.blocks, items_per_thread))}};
  }
  Demand demand = context.demand();
  demand.blocks = divide_up(workload.blocks, factor);
  demand.busy_us[Unit::block_start] /= factor;
  const double longer = turnaround_cycles(factor * demand.warps_per_block) / turnaround_cycles(demand.warps_per_block);
  scale_wait(demand, demand.turnaround, longer);
  demand.warps_per_block *= factor;
  return Fault<ShortBlocks>{{workload.needs.threads, factor, true},
                            {.demand = demand, .blocks_per_sm = merged_blocks_per_sm}};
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
  return Fault<PartialWarps>{{workload.needs.threads, whole, 1 - used}, {demand}};
}

std::optional<Fault<MoreBlocks>> find_low_occupancy(const FindingContext& context) {
  // Occupancy is to blame only where warps are short: a kernel that saturates a unit is healthy at any occupancy.
  if (context.assessment.bottleneck.verdict != Verdict::latency) return std::nullopt;
  const auto step = find_more_blocks(context.workload, context.demand(), context.assessment.occupancy);
  if (!step) return std::nullopt;
  return Fault<MoreBlocks>{*step, {.demand = context.demand(), .blocks_per_sm = step->blocks_per_sm}};
}

}  // namespace warpbound
