#pragma once

#include <string_view>
#include <vector>

#include "analyzer/inputs/traces/trace.hpp"

namespace warpbound {

// Reads what `nsys stats` or nvprof printed, as text, CSV or JSON. Where several tables show the same launches, only
// the most detailed are read. Each of those becomes a trace.
std::vector<Trace> read_profiler_tables(std::string_view text);

}  // namespace warpbound
