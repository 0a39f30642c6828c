#include "models/advice/shape_faults.hpp"

#include <algorithm>

#include "models/base/arithmetic.hpp"

namespace warpbound {
namespace {

int blocks_per_sm_with(const Subject& subject, int threads, double shared_factor) {
  BlockNeeds needs = subject.needs;
  needs.threads = threads;
  needs.dynamic_shared_bytes = static_cast<std::int64_t>(static_cast<double>(needs.shared_bytes()) * shared_factor);
  needs.static_shared_bytes = 0;
  needs.carveout_percent.reset();
  return residency(subject.profile.limits(), needs).blocks;
}

}  // namespace

Diagnosed<SmallGrid> find_small_grid(const Patient& patient) {
  const Subject& subject = patient.subject;
  const bool leaves_sms_idle = subject.blocks < subject.device.sms;
  if (patient.assessment.bottleneck.limiter != Limiter::small_grid && !leaves_sms_idle) return std::nullopt;
  return Fault<SmallGrid>{{subject.blocks, subject.wave_blocks(), !subject.observation.resources.registers},
                          {regridded(patient.demand(), subject.wave_blocks())}};
}

Diagnosed<TailWave> find_tail_wave(const Patient& patient) {
  const Subject& subject = patient.subject;
  const std::int64_t wave = subject.wave_blocks();
  if (subject.blocks <= wave || subject.blocks % wave == 0) return std::nullopt;
  const TailWave tail{subject.blocks / wave, wave, subject.blocks % wave};
  // Fewer blocks also save their starts, for which the empty places are not to blame.
  return Fault<TailWave>{tail,
                         {.demand = regridded(patient.demand(), tail.full_waves * wave),
                          .most_speedup = 1 / waves_of(subject.blocks, wave).efficiency}};
}

Diagnosed<ShortBlocks> find_short_blocks(const Patient& patient) {
  constexpr int roomy_block = 256;
  constexpr int items_per_thread = 4;
  const Subject& subject = patient.subject;
  if (patient.assessment.bottleneck.limiter != Limiter::block_launch) return std::nullopt;
  const int factor =
      std::min(roomy_block, subject.observation.resources.max_threads.value_or(roomy_block)) / subject.needs.threads;
  const int merged_blocks_per_sm =
      factor >= 2 ? blocks_per_sm_with(subject, factor * subject.needs.threads, factor) : 0;
  if (merged_blocks_per_sm == 0) {
    return Fault<ShortBlocks>{{subject.needs.threads, items_per_thread, false},
                              {regridded(patient.demand(), divide_up(subject.blocks, items_per_thread))}};
  }
  Demand demand = patient.demand();
  demand.blocks = divide_up(subject.blocks, factor);
  demand.busy_us[Unit::block_start] /= factor;
  const double longer = turnaround_cycles(factor * demand.warps_per_block) / turnaround_cycles(demand.warps_per_block);
  scale_wait(demand, demand.turnaround, longer);
  demand.warps_per_block *= factor;
  return Fault<ShortBlocks>{{subject.needs.threads, factor, true},
                            {.demand = demand, .blocks_per_sm = merged_blocks_per_sm}};
}

Diagnosed<PartialWarps> find_partial_warps(const Patient& patient) {
  const Subject& subject = patient.subject;
  const int whole = subject.needs.warps() * kWarpSize;
  if (whole == subject.needs.threads) return std::nullopt;
  const double used = static_cast<double>(subject.needs.threads) / whole;
  Demand demand = patient.demand();
  demand.blocks = std::max<std::int64_t>(1, std::llround(static_cast<double>(demand.blocks) * used));
  demand.busy_us[Unit::block_start] *= used;
  demand.scale_sm_units(used);
  return Fault<PartialWarps>{{subject.needs.threads, whole, 1 - used}, {demand}};
}

Diagnosed<MoreBlocks> find_low_occupancy(const Patient& patient) {
  // Occupancy is to blame only where warps are short: a kernel that saturates a unit is healthy at any occupancy.
  if (patient.assessment.bottleneck.verdict != Verdict::latency) return std::nullopt;
  const auto step = find_more_blocks(patient.subject, patient.demand(), patient.assessment.occupancy);
  if (!step) return std::nullopt;
  return Fault<MoreBlocks>{*step, {.demand = patient.demand(), .blocks_per_sm = step->blocks_per_sm}};
}

}  // namespace warpbound
