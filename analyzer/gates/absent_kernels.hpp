#pragma once

#include <set>

#include "analyzer/gates/gate.hpp"

namespace warpbound {

// The violations and notes for the baseline's kernels that are not `succeeded` by one of the input. Where the input
// cannot show that it is whole, they may still be in the build, and worse.
Gate gate_absent_kernels(const Report& baseline, const Report& report, const std::set<const KernelReport*>& succeeded,
                         const Policy& policy, const KernelNames& names_of_kernel);

}  // namespace warpbound
