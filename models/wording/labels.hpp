#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "models/data/assessment.hpp"
#include "models/data/gate_result.hpp"

namespace warpbound {

// "the FP32 pipe"
std::string_view unit_label(Unit unit);

// "too few loads in flight"
std::string_view limiter_phrase(Limiter limiter);

// Parts of one whole as whole percentages. Where rounding would make them sum to over 100, those that it raised most
// are rounded down.
std::vector<std::string> percent_texts(const std::vector<double>& parts);

std::string resource_label(Resource resource);

// "registers and shared memory"
std::string limiters_label(const Occupancy& occupancy);

// One sentence, for help texts and for formats that describe their rules.
std::string_view rule_description(Rule rule);

}  // namespace warpbound
