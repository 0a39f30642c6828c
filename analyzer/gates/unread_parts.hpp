#pragma once

#include <string>
#include <vector>

#include "analyzer/gates/gate.hpp"

namespace warpbound {

// Returns a violation for each part of the input or the baseline that was not read, and so may hide any kernel.
std::vector<Violation> unread_parts(const Report& report, const Report* baseline, const Policy& policy);

// Returns true if the pattern is "input:" followed by a pattern for the file of such a part.
bool matches_an_unread_part(const std::string& pattern, const Report& report);

}  // namespace warpbound
