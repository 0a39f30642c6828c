#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "models/data/device_profile.hpp"

// A device profile is built in, cached by calibrate, or read from a user's file.
namespace warpbound {

// Returns the catalogue, with a measured profile in place of the data sheet where there is one.
const std::vector<DeviceProfile>& catalogue_profiles();

// Returns the few GPUs on which every report predicts its kernels' times.
const std::vector<DeviceProfile>& builtin_profiles();

// Returns null if no built-in profile has that name. "RTX 4090" and "rtx4090" are the same.
const DeviceProfile* find_builtin_profile(std::string_view name);

// Takes a built-in name or the path of a profile.
DeviceProfile load_device(const std::string& name_or_path);

// Returns a phrase such as "driver for CUDA 12.8".
std::string driver_label(const DeviceAttributes& gpu);

std::filesystem::path cached_profile_path(const DeviceAttributes& gpu);

// The result is unset if the GPU is not calibrated. Throws if the file cannot be read.
std::optional<DeviceProfile> cached_profile(const DeviceAttributes& gpu);

// Prefers this GPU's calibration, then a measured profile of the same product, then its attributes. A cached profile
// that cannot be read adds a note and is skipped.
DeviceProfile profile_for(const DeviceAttributes& gpu, std::vector<std::string>& notes);

}  // namespace warpbound
