#pragma once

#include "analyzer/gpu/runner/loaded_kernel.hpp"

namespace warpbound {

// Times the unmodified kernel with fewer resident blocks and on fewer SMs. An experiment that cannot be made becomes
// a note. `observation` must hold the driver's view of the kernel.
void run_experiments(LoadedKernel& kernel, const Device& device, Observation& observation);

}  // namespace warpbound
