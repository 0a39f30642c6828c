#pragma once

#include "analyzer/gpu/loaded_kernel.hpp"

namespace warpbound {

struct Timed {
  double median_us = 0;
  Timing timing;
};

// Warms up, then launches back to back for about `budget_ms`, and at least a few times.
Timed time_kernel(LoadedKernel& kernel, CUstream stream, double budget_ms);

}  // namespace warpbound
