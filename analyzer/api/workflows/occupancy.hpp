#pragma once

#include <optional>

#include "models/data/launch.hpp"
#include "models/data/report.hpp"

namespace warpbound {

// The calculator's answer for a launch that has a block, on `device` or else on the launch's architecture.
Report occupancy_report(const Launch& launch, const std::optional<DeviceProfile>& device, std::optional<int> sms);

}  // namespace warpbound
