#pragma once

#include <string>
#include <string_view>

namespace warpbound {

// The metric that a details page shows under this label; the label itself if it is no known one.
std::string metric_of_label(std::string_view label, std::string_view unit);

// What turns a value in `unit` into nanoseconds, bytes, bytes per second or hertz. Throws for an unknown prefix.
double unit_scale(std::string_view unit);

}  // namespace warpbound
