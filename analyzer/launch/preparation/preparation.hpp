#pragma once

#include "analyzer/compiler/compiler.hpp"
#include "analyzer/launch/preparation/signature.hpp"

namespace warpbound {

// A launch that is ready for the GPU or the simulator.
struct PreparedLaunch {
  LaunchEntry launch;
  BuiltKernel built;
  Signature signature;
  Observation observation;  // all that is known before it runs
};

// Takes on what the kernel itself fixes (its cluster, its required block), and checks the arguments and symbols
// against it.
PreparedLaunch prepare(LaunchEntry launch, BuiltKernel built, const Architecture& arch);

bool is_possible(const Observation& observation, const Architecture& arch);

}  // namespace warpbound
