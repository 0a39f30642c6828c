#pragma once

#include <string>
#include <vector>

#include "analyzer/gates/gate.hpp"

namespace warpbound {

// A violation for each part of the input or the baseline that was not read, and so may hide any kernel.
std::vector<Violation> unread_parts(const Report& report, const Report* baseline, const Policy& policy);

// Whether the pattern is "input:" and a pattern for the file of such a part.
bool matches_an_unread_part(const std::string& pattern, const Report& report);

}  // namespace warpbound
