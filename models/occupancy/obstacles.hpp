#pragma once

#include <variant>
#include <vector>

#include "models/occupancy.hpp"

namespace warpbound {

// Why a launch is impossible, with what would do instead.
namespace obstacle {

struct BlockTooLarge {
  int most_threads;
};
struct TooManyRegisters {
  std::int64_t most;
};
struct RegistersDoNotFit {
  int largest_block;
  std::optional<std::int64_t> most_registers;
};
struct TooMuchShared {
  std::vector<std::string> roomier_architectures;
};
struct TooManyBarriers {};
struct ClusterTooLarge {};
struct GridTooLarge {
  std::size_t axis;
  std::int64_t blocks, most;
};
struct GridSplitsCluster {
  std::size_t axis;
  std::int64_t blocks, cluster_blocks;
};
struct BlockTooDeep {
  std::int64_t most;
};
struct OverLaunchBounds {
  std::int64_t threads;
  int most;
};
struct ReportedAsNotFitting {};
struct CooperativeGridTooLarge {
  std::int64_t blocks, most;
};

}  // namespace obstacle

using Obstacle =
    std::variant<obstacle::BlockTooLarge, obstacle::TooManyRegisters, obstacle::RegistersDoNotFit,
                 obstacle::TooMuchShared, obstacle::TooManyBarriers, obstacle::ClusterTooLarge, obstacle::GridTooLarge,
                 obstacle::GridSplitsCluster, obstacle::BlockTooDeep, obstacle::OverLaunchBounds,
                 obstacle::ReportedAsNotFitting, obstacle::CooperativeGridTooLarge>;

// What keeps a single block from fitting on an SM.
std::vector<Obstacle> block_obstacles(const Architecture& arch, const BlockNeeds& needs);

// What is wrong with the sizes of the grid and the block.
std::vector<Obstacle> shape_obstacles(const Configuration& configuration);

// What an occupancy takes for granted.
enum class Proviso {
  shared_opt_in,
  dynamic_shared_opt_in,
  carveout_ignored,
  carveout_is_a_hint,
  non_portable_cluster,
  registers_unknown,
  clusters_bounded,
  tensor_memory,
  shared_unknown,
  not_recorded
};

std::vector<Proviso> launch_provisos(const Architecture& arch, const BlockNeeds& needs);

}  // namespace warpbound
