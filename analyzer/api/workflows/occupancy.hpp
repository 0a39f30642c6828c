#pragma once

#include <optional>

#include "analyzer/launch/files/launch_entry.hpp"
#include "models/data/report.hpp"

namespace warpbound {

// The calculator's answer for a launch that has a block, on `device` or else on the launch's architecture.
Report occupancy_report(const LaunchEntry& launch, const std::optional<DeviceProfile>& device, std::optional<int> sms);

}  // namespace warpbound
