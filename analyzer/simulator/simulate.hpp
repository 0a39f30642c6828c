#pragma once

#include "analyzer/launch/launch.hpp"
#include "models/data/device_profile.hpp"

namespace warpbound {

// The launch must be possible on the device. Throws an InputError where the kernel itself is at fault. One that cannot
// be followed gets Trust::none and the reason.
Simulation simulate(const Launch& launch, const DeviceProfile& device, CacheState cache = CacheState::warm);

}  // namespace warpbound
