#pragma once

#include "analyzer/gpu/runner/loaded_kernel.hpp"

namespace warpbound {

struct Timed {
  double median_us = 0;
  Timing timing;
};

// After the first launch: has the buffers restored before every later one, unless those are seen to do the same work on
// what it left. Restoring is always right, but leaves the caches not quite as a launch does.
void keep_the_work_the_same(LoadedKernel& kernel);

// Warms up, then launches back to back for about `budget_ms`, and at least a few times.
Timed time_kernel(LoadedKernel& kernel, CUstream stream, double budget_ms);

}  // namespace warpbound
