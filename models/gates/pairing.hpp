#pragma once

#include <vector>

#include "models/data/report.hpp"

namespace warpbound {

// For each of the report's kernels, the same kernel in the baseline, or null for a new one.
std::vector<const KernelReport*> pair_kernels(const Report& baseline, const Report& report);

}  // namespace warpbound
