#pragma once

#include <map>
#include <string>
#include <vector>

#include "analyzer/inputs/traces/trace.hpp"

namespace warpbound {

// An event of the category cuda_profiler_range, which PyTorch's profiler writes for each kernel when it is asked for
// CUPTI's counters. The event's own start and duration are equal shares of the whole trace, and mean nothing.
struct CountedRange {
  std::string name;
  int gpu = 0;
  std::map<std::string, double> metrics;  // They have Nsight Compute's names, and are in base units.
};

// Adds a kernel for each range. The trace's devices must already be set.
void add_counted_ranges(const std::vector<CountedRange>& ranges, Trace& trace);

}  // namespace warpbound
