#pragma once

#include <vector>

#include "models/data/report.hpp"

namespace warpbound {

// Merges runs into one, with the sums of their times and counts, and each note once. The result has no findings yet.
Run sum_of_runs(const std::vector<const Run*>& runs);

// Returns `typical` with the launches, total time and ranges of all the kernels, of which it is one.
KernelReport sum_of_kernels(const KernelReport& typical, const std::vector<const KernelReport*>& kernels);

}  // namespace warpbound
