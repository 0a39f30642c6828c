#include "models/what_if.hpp"

#include <algorithm>

#include "models/solver.hpp"
#include "models/strings.hpp"
#include "models/wording.hpp"

namespace warpbound {
namespace {

int most_blocks(const Subject& subject) {
  const Architecture& arch = subject.profile.limits();
  return std::max(subject.blocks_per_sm, std::min(arch.blocks_per_sm, arch.warps_per_sm / subject.needs.warps()));
}

// What must shrink for `blocks` to be resident. Unset where nothing can.
std::optional<std::string> change_for(const Subject& subject, const Occupancy& occupancy, int blocks) {
  const Architecture& arch = subject.profile.limits();
  BlockNeeds needs = subject.needs;
  needs.carveout_percent.reset();
  const BlockLimits unpinned = residency(arch, needs).limits;
  std::vector<std::string> changes;
  for (const Resource resource : {Resource::registers, Resource::shared_memory, Resource::barriers}) {
    if (occupancy.limits[resource].value_or(blocks) >= blocks) continue;
    const auto most = most_allowing(arch, needs, resource, blocks);
    if (!most) return std::nullopt;
    if (resource == Resource::registers) {
      changes.push_back(
          concat("cap registers at ", *most, " with __launch_bounds__(", needs.threads, ", ", blocks, ")"));
    } else if (resource == Resource::barriers) {
      changes.push_back(concat("use at most ", plural(*most, "barrier")));
    } else if (unpinned[resource].value_or(blocks) < blocks) {
      changes.push_back(concat("cut shared memory to ", plural(*most, "byte")));
    } else if (occupancy.limits[resource] == subject.blocks_per_sm && occupancy.limiters.size() == 1) {
      changes.emplace_back("raise the shared memory carveout");
    }
  }
  if (changes.empty()) return std::nullopt;
  std::string text = join(changes, " and ");
  text[0] = static_cast<char>(std::toupper(text[0]));
  const bool is_next = blocks == subject.blocks_per_sm + 1 && blocks != 8 && blocks <= 10;
  return concat(text, " for ",
                is_next ? concat("a ", ordinal_text(blocks), " block") : plural(blocks, "block") + " per SM");
}

std::string advice_of(const Subject& subject, const Demand& demand, const Occupancy& occupancy) {
  if (const auto step = best_occupancy_step(subject, demand, occupancy)) {
    return concat(step->change, ": ", speedup_text(step->speedup), ".");
  }
  if (subject.blocks <= subject.wave_blocks()) return "More occupancy gains nothing: every block is already resident.";
  if (occupancy.theoretical >= 1.0) return "More occupancy is not possible: the SM is full.";
  if (most_blocks(subject) == subject.blocks_per_sm) return "The SM holds no more blocks of this size.";
  const double most = speedup_of(subject, demand, demand, most_blocks(subject));
  if (most < kWorthwhileSpeedup) return "More occupancy gains nothing.";
  return concat("More occupancy would gain at most ", speedup_text(most),
                ", and the spills that it takes would cost that.");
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

std::optional<OccupancyStep> best_occupancy_step(const Subject& subject, const Demand& demand,
                                                 const Occupancy& occupancy) {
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
    const auto change = change_for(subject, occupancy, blocks);
    if (change) return OccupancyStep{*change, speedup};
  }
  return std::nullopt;
}

WhatIf what_if_of(const Subject& subject, const Reduction& reduction, const Occupancy& occupancy,
                  const std::vector<DeviceProfile>& other_devices) {
  const Demand& demand = reduction.demand;
  WhatIf what_if{.advice = advice_of(subject, demand, occupancy)};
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
