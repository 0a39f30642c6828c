#pragma once

#include <string>
#include <vector>

#include "models/occupancy/calculator.hpp"

namespace warpbound {

// Released names that the program itself does not use: parts of occupancy_of(), for a block alone.
std::vector<Cliff> nearest_cliffs(const Architecture& arch, const BlockNeeds& needs);

// Why no block fits and what would, a sentence for each cause. Empty for a possible launch.
std::vector<std::string> launch_problems(const Architecture& arch, const BlockNeeds& needs);

// What the answer takes for granted, such as the opt-in to large shared memory.
std::vector<std::string> launch_notes(const Architecture& arch, const BlockNeeds& needs);

}  // namespace warpbound
