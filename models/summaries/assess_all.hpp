#pragma once

#include "models/data/report.hpp"

namespace warpbound {

// Gives every kernel its key and its assessment. A gate or comparison of the earlier assessments is dropped.
void assess_all(Report& report, const std::vector<DeviceProfile>& other_devices);

}  // namespace warpbound
