#include <algorithm>

#include "models/arithmetic.hpp"
#include "models/remedies.hpp"
#include "models/strings.hpp"
#include "models/wording.hpp"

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

std::optional<Remedy> enlarge_grid(const Patient& patient) {
  const Subject& subject = patient.subject;
  const bool leaves_sms_idle = subject.blocks < subject.device.sms;
  if (patient.assessment.bottleneck.limiter != Limiter::small_grid && !leaves_sms_idle) return std::nullopt;
  return Remedy{"small_grid",
                concat("The grid has ", plural(subject.blocks, "block"), " and the GPU holds ",
                       count_text(subject.wave_blocks()), ". Split the work over that many."),
                regridded(patient.demand(), subject.wave_blocks())};
}

std::optional<Remedy> fill_tail_wave(const Patient& patient) {
  const Subject& subject = patient.subject;
  const std::int64_t wave = subject.wave_blocks();
  if (subject.blocks <= wave || subject.blocks % wave == 0) return std::nullopt;
  const std::int64_t whole = subject.blocks / wave * wave;
  return Remedy{"tail_wave",
                concat("The last of ", plural(divide_up(subject.blocks, wave), "wave"), " has only ",
                       count_text(subject.blocks % wave), " of ", plural(wave, "block"), ". Spread the work over ",
                       plural(whole, "block"), ", or over many smaller ones."),
                regridded(patient.demand(), whole)};
}

std::optional<Remedy> merge_short_blocks(const Patient& patient) {
  constexpr int roomy_block = 256;
  constexpr int items_per_thread = 4;
  const Subject& subject = patient.subject;
  if (patient.assessment.bottleneck.limiter != Limiter::block_launch) return std::nullopt;
  const int factor = roomy_block / subject.needs.threads;
  const int merged_blocks_per_sm =
      factor >= 2 ? blocks_per_sm_with(subject, factor * subject.needs.threads, factor) : 0;
  if (merged_blocks_per_sm == 0) {
    return Remedy{"block_launch",
                  concat("Blocks end sooner than new ones can start. Give each thread ", items_per_thread,
                         " times the work, in a loop."),
                  regridded(patient.demand(), divide_up(subject.blocks, items_per_thread))};
  }
  Demand demand = patient.demand();
  demand.blocks = divide_up(subject.blocks, factor);
  demand.busy_us[Unit::block_start] /= factor;
  const double longer = turnaround_cycles(factor * demand.warps_per_block) / turnaround_cycles(demand.warps_per_block);
  scale_wait(demand, demand.turnaround, longer);
  demand.warps_per_block *= factor;
  return Remedy{"block_launch",
                concat("Blocks end sooner than new ones can start. Use ", factor * subject.needs.threads,
                       " threads per block instead of ", subject.needs.threads, "."),
                demand, merged_blocks_per_sm};
}

std::optional<Remedy> fill_partial_warps(const Patient& patient) {
  const Subject& subject = patient.subject;
  const int whole = subject.needs.warps() * kWarpSize;
  if (whole == subject.needs.threads) return std::nullopt;
  const double used = static_cast<double>(subject.needs.threads) / whole;
  Demand demand = patient.demand();
  demand.blocks = std::max<std::int64_t>(1, std::llround(static_cast<double>(demand.blocks) * used));
  demand.busy_us[Unit::block_start] *= used;
  demand.scale_sm_units(used);
  return Remedy{"block_size",
                concat("Blocks of ", plural(subject.needs.threads, "thread"), " leave ", percent_text(1 - used),
                       " of their warps' lanes idle. Use a multiple of 32, such as ", whole, "."),
                demand};
}

}  // namespace warpbound
