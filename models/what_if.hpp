#pragma once

#include "models/assessment.hpp"

namespace warpbound {

// A gain below this is within the model's own error.
constexpr double kWorthwhileSpeedup = 1.08;

// How much faster the launch would be with the `changed` demand, at `blocks_per_sm`.
double speedup_of(const Subject& subject, const Demand& demand, const Demand& changed, int blocks_per_sm);

// A predicted time on the scale of the reported one: the model's ratio times the measurement.
double scaled_time_us(const Subject& subject, const Reduction& reduction, double speedup);

// The change that makes room for more resident blocks, if it pays: "Cap registers at 64 for a fourth block".
struct OccupancyStep {
  std::string change;
  double speedup = 1;
};
std::optional<OccupancyStep> best_occupancy_step(const Subject& subject, const Demand& demand,
                                                 const Occupancy& occupancy);

WhatIf what_if_of(const Subject& subject, const Reduction& reduction, const Occupancy& occupancy,
                  const std::vector<DeviceProfile>& other_devices);

}  // namespace warpbound
