#pragma once

#include <optional>
#include <string_view>

namespace warpbound {

// Units must be in lower case. Each function returns nothing for a unit that it does not know.

// Returns 1,000 for "us", "usec" or "usecond".
std::optional<double> nanoseconds_per(std::string_view unit);

// Returns the value of the prefix before `base`: 1,000,000 for "mbyte" where a kilo is 1,000, and 1,024 for "kib".
std::optional<double> prefix_scale(std::string_view unit, std::string_view base, double kilo);

}  // namespace warpbound
