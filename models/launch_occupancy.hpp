#pragma once

#include "models/assessment.hpp"

namespace warpbound {

// The calculator applied to an observed launch, with whatever the driver or a profiler reported taking precedence.
Occupancy occupancy_of(const Observation& observation, const Architecture& arch, std::optional<int> sm_count);

}  // namespace warpbound
