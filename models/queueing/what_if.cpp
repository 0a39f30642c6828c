#include "models/queueing/what_if.hpp"

#include <algorithm>

#include "models/occupancy/cliffs.hpp"
#include "models/queueing/solver.hpp"

namespace warpbound {
namespace {

int most_blocks(const Subject& subject) {
  const Architecture& arch = subject.profile.limits();
  return std::max(subject.blocks_per_sm, std::min(arch.blocks_per_sm, arch.warps_per_sm / subject.needs.warps()));
}

// What must shrink for `blocks` to be resident. Empty where nothing can.
std::vector<MoreBlocks::Cut> cuts_for(const Subject& subject, const Occupancy& occupancy, int blocks) {
  const Architecture& arch = subject.profile.limits();
  BlockNeeds needs = subject.needs;
  needs.carveout_percent.reset();
  const BlockLimits unpinned = residency(arch, needs).limits;
  std::vector<MoreBlocks::Cut> cuts;
  for (const Resource resource : {Resource::registers, Resource::shared_memory, Resource::barriers}) {
    if (occupancy.limits[resource].value_or(blocks) >= blocks) continue;
    const auto most = most_allowing(arch, needs, resource, blocks);
    if (!most) return {};
    if (resource != Resource::shared_memory || unpinned[resource].value_or(blocks) < blocks) {
      cuts.push_back({resource, most});
    } else if (occupancy.limits[resource] == subject.blocks_per_sm && occupancy.limiters.size() == 1) {
      cuts.push_back({resource});
    }
  }
  return cuts;
}

std::optional<double> time_on(const Subject& subject, const Reduction& reduction, const DeviceProfile& other) {
  const Architecture& arch = other.limits();
  // On the same architecture, what was reported still holds, pinned carveout and all.
  BlockNeeds needs = subject.needs;
  needs.carveout_percent.reset();
  const int blocks_per_sm = arch == subject.profile.limits() ? subject.blocks_per_sm : residency(arch, needs).blocks;
  const Ceilings ceilings = ceilings_of(other);
  const auto demand = moved(reduction.demand, subject.device, ceilings);
  if (blocks_per_sm == 0 || !demand) return std::nullopt;
  return scaled_time_us(subject, reduction,
                        predicted_time_us(reduction.demand, subject.device, subject.blocks_per_sm) /
                            predicted_time_us(*demand, ceilings, blocks_per_sm));
}

}  // namespace

double speedup_of(const Subject& subject, const Demand& demand, const Demand& changed, int blocks_per_sm) {
  return predicted_time_us(demand, subject.device, subject.blocks_per_sm) /
         predicted_time_us(changed, subject.device, blocks_per_sm);
}

double scaled_time_us(const Subject& subject, const Reduction& reduction, double speedup) {
  return subject.observation.time_us.value_or(reduction.time_us) / speedup;
}

std::optional<MoreBlocks> find_more_blocks(const Subject& subject, const Demand& demand, const Occupancy& occupancy) {
  // The smallest change that pays: every further block costs the kernel more spills or smaller tiles.
  for (int blocks = subject.blocks_per_sm + 1; blocks <= most_blocks(subject); ++blocks) {
    const double speedup = speedup_of(subject, demand, demand, blocks);
    // Giving up over a quarter of its registers makes a kernel spill, which eats a small gain; over half, any gain.
    constexpr double drastic_cut = 0.75;
    constexpr double gain_worth_spills = 1.25;
    const auto cap = most_allowing(subject.profile.limits(), subject.needs, Resource::registers, blocks);
    if (2 * cap.value_or(0) < subject.needs.registers) break;
    const bool would_spill = static_cast<double>(cap.value_or(0)) < drastic_cut * subject.needs.registers;
    if (speedup < (would_spill ? gain_worth_spills : kWorthwhileSpeedup)) continue;
    auto cuts = cuts_for(subject, occupancy, blocks);
    if (!cuts.empty()) return MoreBlocks{std::move(cuts), blocks, speedup};
  }
  return std::nullopt;
}

OccupancyOutlook occupancy_outlook(const Subject& subject, const Demand& demand, const Occupancy& occupancy) {
  using enum OccupancyOutlook::Reason;
  if (subject.blocks <= subject.wave_blocks()) return {all_resident};
  if (occupancy.theoretical >= 1.0) return {sm_is_full};
  if (most_blocks(subject) == subject.blocks_per_sm) return {no_more_fit};
  const double most = speedup_of(subject, demand, demand, most_blocks(subject));
  return {most < kWorthwhileSpeedup ? no_gain : spills_cost_the_gain, most};
}

WhatIf predict_what_if(const Subject& subject, const Reduction& reduction,
                       const std::vector<DeviceProfile>& other_devices) {
  const Demand& demand = reduction.demand;
  WhatIf what_if;
  if (reduction.basis == Basis::description && !reduction.predicted_time_us) return what_if;
  for (int blocks = 1; blocks <= most_blocks(subject); ++blocks) {
    what_if.occupancy.push_back(
        {blocks, scaled_time_us(subject, reduction, speedup_of(subject, demand, demand, blocks))});
  }
  for (const DeviceProfile& other : other_devices) {
    if (other.name != subject.profile.name) {
      what_if.devices.push_back({other.name, time_on(subject, reduction, other), other.source});
    }
  }
  return what_if;
}

}  // namespace warpbound
