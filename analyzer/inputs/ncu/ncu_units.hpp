#pragma once

#include <string_view>

namespace warpbound {

// Returns the factor from `unit` to nanoseconds, bytes, bytes per second or hertz. Throws if the metric has no such
// unit.
double unit_scale(std::string_view metric, std::string_view unit);

}  // namespace warpbound
