#pragma once

#include "analyzer/launch/launch.hpp"
#include "analyzer/launch/preparation/preparation.hpp"

namespace warpbound {

// Gives each buffer an address and a seed, and lays out the parameters and the variables. Nothing that runs the result
// knows of arguments. Throws an InputError where the grid, the block or the arguments are missing.
Launch make_launch(const PreparedEntry& prepared);

}  // namespace warpbound
