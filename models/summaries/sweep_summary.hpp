#pragma once

#include "models/data/report.hpp"

namespace warpbound {

// Names the best of the last run's kernels.
SweepSummary summarize_sweep(const Report& report);

}  // namespace warpbound
