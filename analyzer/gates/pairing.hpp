#pragma once

#include <vector>

#include "models/data/report.hpp"

namespace warpbound {

// Returns, for each of the report's kernels, the same kernel in the baseline, or null for a new one.
std::vector<const KernelReport*> pair_kernels(const Report& baseline, const Report& report);

// Returns, for each kernel without a partner, a removed kernel that it may have replaced, or null. `partners` is what
// pair_kernels() gives. A recording's rows get none, because their launches are compared as a whole.
std::vector<const KernelReport*> guess_predecessors(const Report& baseline, const Report& report,
                                                    const std::vector<const KernelReport*>& partners);

}  // namespace warpbound
