#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/data/device_profile.hpp"

namespace warpbound {

// The profile of a GPU that another tool's file describes. What the file says outranks the catalogue, and `given`
// (--device), which is refused with an InputError where it contradicts the file. Unset where too little is known.
std::optional<DeviceProfile> recorded_profile(const DeviceAttributes& gpu, const std::optional<DeviceProfile>& given,
                                              std::vector<std::string>& notes);

// Throws if `given` cannot be the GPU that a file describes so.
void refuse_contradiction(const DeviceAttributes& gpu, const DeviceProfile& given);

}  // namespace warpbound
