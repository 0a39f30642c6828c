#include "models/launch_occupancy.hpp"

#include <algorithm>

#include "models/arithmetic.hpp"
#include "models/strings.hpp"
#include "models/wording.hpp"

namespace warpbound {
namespace {

void add_shape_problems(const Observation& observation, std::vector<std::string>& problems) {
  constexpr Dim3 largest_grid{2147483647, 65535, 65535};
  constexpr std::int64_t deepest_block = 64;
  constexpr std::array<std::string_view, 3> axes{"x", "y", "z"};
  const LaunchShape& launch = observation.launch;
  for (std::size_t axis = 0; launch.grid && axis < axes.size(); ++axis) {
    const std::int64_t blocks = (*launch.grid)[axis];
    if (blocks > largest_grid[axis]) {
      problems.push_back(concat("the grid's ", axes[axis], " of ", count_text(blocks), " is more than ",
                                count_text(largest_grid[axis])));
    }
    if (launch.cluster && blocks % std::max<std::int64_t>(1, (*launch.cluster)[axis]) != 0) {
      problems.push_back(concat("the grid's ", axes[axis], " of ", count_text(blocks),
                                " is no multiple of the cluster's ", (*launch.cluster)[axis], "; ",
                                count_text(round_up(blocks, (*launch.cluster)[axis])), " is"));
    }
  }
  if (!launch.block) return;
  if ((*launch.block)[2] > deepest_block) problems.push_back(concat("a block's z may be at most ", deepest_block));
  const auto bound = observation.resources.max_threads;
  if (bound && volume(*launch.block) > *bound) {
    problems.push_back(concat("a block of ", plural(volume(*launch.block), "thread"),
                              " is more than the kernel's __launch_bounds__(", *bound, ")"));
  }
}

void add_waves(const Observation& observation, const BlockNeeds& needs, int sm_count, Occupancy& occupancy) {
  std::int64_t wave = std::int64_t{*occupancy.blocks_per_sm} * sm_count;
  if (needs.cluster_blocks > 1) {
    const auto counted = observation.reported.active_clusters;
    occupancy.active_clusters = counted > 0 ? *counted : wave / needs.cluster_blocks;
    wave = std::max<std::int64_t>(1, *occupancy.active_clusters * needs.cluster_blocks);
  }
  if (!observation.launch.grid) return;
  const std::int64_t blocks = std::max<std::int64_t>(1, volume(*observation.launch.grid));
  occupancy.waves = {.count = static_cast<double>(blocks) / static_cast<double>(wave),
                     .blocks_per_wave = wave,
                     .tail_blocks = blocks % wave,
                     .efficiency = static_cast<double>(blocks) / static_cast<double>(round_up(blocks, wave))};
}

// The carveout in use was chosen to suit the launch: with fewer registers the driver would choose a larger one.
BlockNeeds for_advice(BlockNeeds needs, const Architecture& arch) {
  BlockNeeds unpinned = needs;
  unpinned.carveout_percent.reset();
  return residency(arch, unpinned).blocks == residency(arch, needs).blocks ? unpinned : needs;
}

}  // namespace

Occupancy occupancy_of(const Observation& observation, const Architecture& arch, std::optional<int> sm_count) {
  Occupancy occupancy;
  const bool knows_block = observation.launch.block.has_value();
  if (!knows_block && !observation.resources.registers) return occupancy;
  Observation shape{.resources = observation.resources, .launch = observation.launch};
  shape.launch.block = shape.launch.block.value_or(Dim3{kWarpSize, 1, 1});
  BlockNeeds needs = *block_needs(shape, arch);

  const int most_threads =
      std::min(arch.threads_per_block, shape.resources.max_threads.value_or(arch.threads_per_block));
  occupancy.best_block_sizes = best_block_sizes(arch, for_advice(needs, arch), most_threads);
  if (!knows_block) {
    if (!occupancy.best_block_sizes.empty()) needs.threads = occupancy.best_block_sizes.back();
    occupancy.assumed_block_size = needs.threads;
  }

  const Residency calculated = residency(arch, needs);
  const ReportedResidency& reported = observation.reported;
  occupancy.allocation = calculated.allocation;
  for (const Resource resource : all_of<Resource>()) {
    occupancy.limits[resource] = reported.limits[resource] ? reported.limits[resource] : calculated.limits[resource];
  }
  occupancy.limiters = limiters_of(occupancy.limits);
  int blocks = reported.blocks_per_sm.value_or(tightest(occupancy.limits));
  const bool has_run = !observation.counters.empty() || observation.timing.launch_count;
  if (has_run) {
    blocks = std::max(blocks, 1);
  } else {
    occupancy.problems = launch_problems(arch, needs);
    add_shape_problems(observation, occupancy.problems);
    if (!occupancy.problems.empty()) blocks = 0;
  }

  occupancy.blocks_per_sm = blocks;
  occupancy.warps_per_sm = blocks * needs.warps();
  occupancy.theoretical = static_cast<double>(*occupancy.warps_per_sm) / arch.warps_per_sm;
  const auto active_warps = observation.counters.ratio(Counter::warp_cycles, Counter::active_cycles);
  if (active_warps && sm_count) occupancy.achieved = std::min(1.0, *active_warps / *sm_count / arch.warps_per_sm);
  if (blocks == calculated.blocks) occupancy.cliffs = nearest_cliffs(arch, for_advice(needs, arch));
  if (!has_run) occupancy.notes = launch_notes(arch, needs);
  if (!observation.resources.registers) occupancy.notes.emplace_back("Registers are not known and set no limit here.");
  if (blocks > 0 && needs.cluster_blocks > 1 && !reported.active_clusters) {
    occupancy.notes.emplace_back(
        "With clusters this is an upper bound: a cluster must fit in one GPC, which leaves some SMs out.");
  }
  if (blocks > 0 && sm_count) add_waves(observation, needs, *sm_count, occupancy);
  return occupancy;
}

}  // namespace warpbound
