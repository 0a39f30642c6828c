#pragma once

#include <vector>

#include "analyzer/inputs/ncu/ncu_launch.hpp"
#include "models/data/device_profile.hpp"

namespace warpbound {

// Gathers what the launches on one GPU state or imply about it. There must be at least one launch.
DeviceAttributes gpu_of(const std::vector<const NcuLaunch*>& launches);

// Earlier releases print no compute capability. This infers it from the catalogue's GPUs that have these SMs, limits
// and memory clock, and returns 0 if they disagree or there are none.
int implied_capability(const DeviceAttributes& gpu, const NcuLaunch& launch);

}  // namespace warpbound
