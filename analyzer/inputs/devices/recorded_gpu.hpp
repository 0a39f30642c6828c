#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/data/device_profile.hpp"

namespace warpbound {

// Finds the profile of the GPU that another tool's file describes. The file takes precedence over the catalogue and
// over `given` (--device), which is refused if it contradicts the file. The result is unset if too little is known.
std::optional<DeviceProfile> recorded_profile(const DeviceAttributes& gpu, const std::optional<DeviceProfile>& given,
                                              std::vector<std::string>& notes);

// Throws if `given` cannot be the GPU that has these attributes.
void refuse_contradiction(const DeviceAttributes& gpu, const DeviceProfile& given);

}  // namespace warpbound
