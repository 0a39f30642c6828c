#pragma once

#include <optional>
#include <string>

#include "models/queueing/reduction.hpp"

namespace warpbound {

// A released name that the program itself does not use: find_more_blocks() in words.
struct OccupancyStep {
  std::string change;
  double speedup = 1;
};

std::optional<OccupancyStep> best_occupancy_step(const Subject& subject, const Demand& demand,
                                                 const Occupancy& occupancy);

}  // namespace warpbound
