#pragma once

#include <set>

#include "analyzer/gates/gate.hpp"

namespace warpbound {

// Returns violations and notes for the baseline's kernels that the input lacks; `succeeded` holds those that it still
// has. If the input cannot show that it is complete, the others may still be in the build, and may have become worse.
Gate gate_absent_kernels(const Report& baseline, const Report& report, const std::set<const KernelReport*>& succeeded,
                         const Policy& policy, const KernelNames& names_of_kernel);

}  // namespace warpbound
