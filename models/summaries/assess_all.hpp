#pragma once

#include "models/data/report.hpp"
#include "models/kernels/for_each.hpp"

namespace warpbound {

// Gives each kernel its key, and marks collectives and kernels that Python launched. assess_all() begins with this.
void identify_kernels(Report& report, const ForEach& for_each = in_order);

// Gives every kernel its key and its assessment. A gate or comparison of the earlier assessments is dropped.
void assess_all(Report& report, const std::vector<DeviceProfile>& other_devices);

}  // namespace warpbound
