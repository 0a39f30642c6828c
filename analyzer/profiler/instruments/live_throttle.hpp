#pragma once

#include "analyzer/gpu/driver/driver.hpp"
#include "analyzer/profiler/recorder/instruments.hpp"

namespace warpbound {

// Makes the throttle of the current context. Whatever the driver refuses adds a note.
std::unique_ptr<LaunchThrottle> make_live_throttle(CUdevice gpu, std::vector<std::string>& notes);

// A launch call may be given a CUfunction or a CUkernel. This returns the CUfunction in either case.
CUfunction function_behind(Handle handle);
int attribute_of(CUfunction function, CUfunction_attribute which);

}  // namespace warpbound
