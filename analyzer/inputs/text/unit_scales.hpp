#pragma once

#include <optional>
#include <string_view>

namespace warpbound {

// Units are in lower case. Each function is unset for one that it does not know.

// 1,000 for "us", "usec" or "usecond".
std::optional<double> nanoseconds_per(std::string_view unit);

// What the prefix before `base` stands for: 1,000,000 for "mbyte" where a kilo is 1,000, and 1,024 for "kib".
std::optional<double> prefix_scale(std::string_view unit, std::string_view base, double kilo);

}  // namespace warpbound
