#include "models/occupancy/obstacles.hpp"

#include <algorithm>

#include "models/occupancy/cliffs.hpp"

namespace warpbound {
namespace {

Obstacle register_obstacle(const Architecture& arch, const BlockNeeds& needs) {
  if (needs.registers > arch.registers_per_thread)
    return obstacle::TooManyRegisters{most_possible(arch, Resource::registers)};
  BlockNeeds smaller = needs;
  smaller.threads = std::min(needs.warps() * kWarpSize, arch.threads_per_block);
  while (smaller.threads > kWarpSize && residency(arch, smaller).limits[Resource::registers] == 0) {
    smaller.threads -= kWarpSize;
  }
  return obstacle::RegistersDoNotFit{smaller.threads, needs.threads <= arch.threads_per_block
                                                          ? most_allowing(arch, needs, Resource::registers, 1)
                                                          : std::nullopt};
}

Obstacle shared_obstacle(const BlockNeeds& needs) {
  obstacle::TooMuchShared found;
  for (const Architecture& other : architectures()) {
    if (other.shared_bytes_per_block >= needs.shared_bytes()) found.roomier_architectures.push_back(other.name);
  }
  return found;
}

}  // namespace

std::vector<Obstacle> block_obstacles(const Architecture& arch, const BlockNeeds& needs) {
  const BlockLimits limits = residency(arch, needs).limits;
  std::vector<Obstacle> found;
  if (limits[Resource::warps] == 0)
    found.emplace_back(obstacle::BlockTooLarge{std::min(arch.threads_per_block, arch.warps_per_sm * kWarpSize)});
  if (limits[Resource::registers] == 0) found.push_back(register_obstacle(arch, needs));
  if (limits[Resource::shared_memory] == 0) found.push_back(shared_obstacle(needs));
  if (limits[Resource::barriers] == 0) found.emplace_back(obstacle::TooManyBarriers{});
  if (limits[Resource::clusters] == 0) found.emplace_back(obstacle::ClusterTooLarge{});
  return found;
}

std::vector<Obstacle> shape_obstacles(const Configuration& configuration) {
  constexpr Dim3 largest_grid{2147483647, 65535, 65535};
  constexpr std::int64_t deepest_block = 64;
  const LaunchShape& launch = configuration.launch;
  std::vector<Obstacle> found;
  for (std::size_t axis = 0; launch.grid && axis < largest_grid.size(); ++axis) {
    const std::int64_t blocks = (*launch.grid)[axis];
    if (blocks > largest_grid[axis]) found.emplace_back(obstacle::GridTooLarge{axis, blocks, largest_grid[axis]});
    if (launch.cluster && blocks % std::max<std::int64_t>(1, (*launch.cluster)[axis]) != 0)
      found.emplace_back(obstacle::GridSplitsCluster{axis, blocks, (*launch.cluster)[axis]});
  }
  if (!launch.block) return found;
  if ((*launch.block)[2] > deepest_block) found.emplace_back(obstacle::BlockTooDeep{deepest_block});
  const auto bound = configuration.resources.max_threads;
  if (bound && volume(*launch.block) > *bound)
    found.emplace_back(obstacle::OverLaunchBounds{volume(*launch.block), *bound});
  return found;
}

std::vector<Proviso> launch_provisos(const Architecture& arch, const BlockNeeds& needs) {
  constexpr int portable_cluster_blocks = 8;
  std::vector<Proviso> provisos;
  if (residency(arch, needs).blocks == 0) return provisos;
  if (needs.shared_bytes() > kDefaultSharedLimitBytes)
    provisos.push_back(needs.static_shared_bytes > kDefaultSharedLimitBytes ? Proviso::dynamic_shared_opt_in
                                                                            : Proviso::shared_opt_in);
  if (needs.carveout_percent.value_or(100) < 100)
    provisos.push_back(arch.carveouts_kib.empty() ? Proviso::carveout_ignored : Proviso::carveout_is_a_hint);
  if (needs.cluster_blocks > portable_cluster_blocks) provisos.push_back(Proviso::non_portable_cluster);
  return provisos;
}

}  // namespace warpbound
