#pragma once

#include <vector>

#include "models/data/report.hpp"

namespace warpbound {

// Groups the kernels that do the same work in these runs. A group holds indices into the report's kernels, at most one
// from each run. Its members have the same code, and the same shape where most runs have that shape. Otherwise the
// nearest shape counts, because ranks split their data unevenly.
std::vector<std::vector<int>> equal_kernels(const Report& report, const std::vector<int>& runs);

}  // namespace warpbound
