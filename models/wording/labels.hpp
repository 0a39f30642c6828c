#pragma once

#include <string_view>

#include "models/data/assessment.hpp"

namespace warpbound {

// "the FP32 pipe"
std::string_view unit_label(Unit unit);

// "too few loads in flight"
std::string_view limiter_phrase(Limiter limiter);

}  // namespace warpbound
