#pragma once

#include <string>
#include <string_view>

namespace warpbound {

// The metric that a details page shows under this label; the label itself if it is no known one.
std::string metric_of_label(std::string_view label, std::string_view unit);

// What turns a value in `unit` into nanoseconds, bytes, bytes per second or hertz. Throws if the metric has no such
// unit.
double unit_scale(std::string_view metric, std::string_view unit);

}  // namespace warpbound
