#pragma once

#include <string>
#include <vector>

#include "models/occupancy/cliffs.hpp"
#include "models/occupancy/launch_occupancy.hpp"

namespace warpbound {

// The occupancy with its problems, its notes and its cliffs' messages.
Occupancy worded(OccupancyFacts facts, const Architecture& arch);

// "8 registers fewer gives a fifth block", for a launch that now has `blocks_per_sm`.
std::string cliff_sentence(const Cliff& cliff, int blocks_per_sm);
std::string cliff_sentence(const CliffAtOtherSize& found);

std::string unknown_architecture_sentence(const std::string& arch);

}  // namespace warpbound
