#pragma once

#include <vector>

#include "models/data/assessment.hpp"
#include "models/occupancy.hpp"

namespace warpbound {

// The nearest amounts of each resource that gain or lose a block.
std::vector<Cliff> find_cliffs(const Architecture& arch, const BlockNeeds& needs);

// Where the block size is free, fewer registers may pay off only at another one.
struct CliffAtOtherSize {
  Cliff cliff;
  int threads = 0;
  double occupancy = 0;
};
std::optional<CliffAtOtherSize> find_cliff_at_other_size(const Configuration& configuration, const Architecture& arch,
                                                         const Occupancy& occupancy);

constexpr bool is_register_gain(const Cliff& cliff) {
  return cliff.resource == Resource::registers && cliff.direction == Direction::gain;
}

// The most of `resource` (registers, shared_memory or barriers) that a kernel can have at all.
std::int64_t most_possible(const Architecture& arch, Resource resource);

// The most of it with which it alone allows `blocks`.
std::optional<std::int64_t> most_allowing(const Architecture& arch, const BlockNeeds& needs, Resource resource,
                                          int blocks);

// The multiples of 32, up to `most_threads`, that keep the most warps resident.
std::vector<int> best_block_sizes(const Architecture& arch, const BlockNeeds& needs, int most_threads);

// Occupancy against block size, registers and shared memory, the other two held still.
std::vector<Curve> occupancy_curves(const Architecture& arch, const BlockNeeds& needs);

}  // namespace warpbound
