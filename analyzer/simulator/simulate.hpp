#pragma once

#include <string_view>

#include "analyzer/launch/files/launch_entry.hpp"
#include "analyzer/simulator/machine/global_memory.hpp"
#include "models/data/device_profile.hpp"

namespace warpbound {

struct SimulatedLaunch {
  std::string_view ptx;
  std::string symbol;
  sim::LaunchInputs inputs;
  const Observation& compiled;  // its shape, which must be complete and possible, and the compiler's resources
  CacheState cache = CacheState::warm;
  int spill_instructions = 0;  // all that a cubin says of its spills
};

// Throws an InputError where the kernel itself is at fault. One that cannot be followed gets Trust::none and the
// reason.
Simulation simulate(const SimulatedLaunch& launch, const DeviceProfile& device);

}  // namespace warpbound
