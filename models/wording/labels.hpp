#pragma once

#include <string>
#include <string_view>

#include "models/data/assessment.hpp"

namespace warpbound {

// "the FP32 pipe"
std::string_view unit_label(Unit unit);

// "too few loads in flight"
std::string_view limiter_phrase(Limiter limiter);

std::string resource_label(Resource resource);

// "registers and shared memory"
std::string limiters_label(const Occupancy& occupancy);

}  // namespace warpbound
