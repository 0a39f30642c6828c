#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "models/data/device_profile.hpp"

// Where device profiles come from: built in, cached by calibrate, or a user's file.
namespace warpbound {

// The catalogue, with a measured profile in place of the data sheet where there is one.
const std::vector<DeviceProfile>& catalogue_profiles();

// The few on which every report predicts its kernels' times.
const std::vector<DeviceProfile>& builtin_profiles();

// Null where no built-in profile has that name. "RTX 4090" and "rtx4090" are the same.
const DeviceProfile* find_builtin_profile(std::string_view name);

// A built-in name, or the path of a profile.
DeviceProfile load_device(const std::string& name_or_path);

// "driver for CUDA 12.8"
std::string driver_label(const DeviceAttributes& gpu);

std::filesystem::path cached_profile_path(const DeviceAttributes& gpu);

// Unset where the GPU is not calibrated. Throws if the file cannot be read.
std::optional<DeviceProfile> cached_profile(const DeviceAttributes& gpu);

// The best that is known of this GPU: its calibration, else a measured profile of the same product, else its
// attributes. A cached profile that cannot be read adds a note and is passed over.
DeviceProfile profile_for(const DeviceAttributes& gpu, std::vector<std::string>& notes);

}  // namespace warpbound
