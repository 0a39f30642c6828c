#pragma once

#include <string>
#include <vector>

#include "models/curve.hpp"
#include "models/occupancy.hpp"

// What the calculator says about launches near the given one.
namespace warpbound {

WARPBOUND_NAMED_ENUM(Direction, gain, loss)

// The nearest amount of one resource at which the number of resident blocks changes.
struct Cliff {
  Resource resource = Resource::registers;
  Direction direction = Direction::gain;
  std::int64_t value = 0;   // registers per thread, shared bytes per block or barriers at the cliff
  std::int64_t change = 0;  // from the present amount
  int blocks_per_sm = 0;
  std::string message;
};

std::vector<Cliff> nearest_cliffs(const Architecture& arch, const BlockNeeds& needs);

// The most of `resource` (registers, shared_memory or barriers) with which it alone allows `blocks`.
std::optional<std::int64_t> most_allowing(const Architecture& arch, const BlockNeeds& needs, Resource resource,
                                          int blocks);

// The multiples of 32, up to `most_threads`, that keep the most warps resident.
std::vector<int> best_block_sizes(const Architecture& arch, const BlockNeeds& needs, int most_threads);

// Why no block fits and what would, a sentence for each cause. Empty for a possible launch.
std::vector<std::string> launch_problems(const Architecture& arch, const BlockNeeds& needs);

// What the answer takes for granted, such as the opt-in to large shared memory.
std::vector<std::string> launch_notes(const Architecture& arch, const BlockNeeds& needs);

// Occupancy against block size, registers and shared memory, the other two held still.
std::vector<Curve> occupancy_curves(const Architecture& arch, const BlockNeeds& needs);

}  // namespace warpbound
