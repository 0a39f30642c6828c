#pragma once

#include "analyzer/compiler/compiler.hpp"
#include "analyzer/worker/worker.hpp"

// From a Launch to an Observation, by the compiler and the GPU.
namespace warpbound {

struct PreparedLaunch {
  Launch launch;
  BuiltKernel built;
  Observation observation;  // all that is known before it runs
};

// Takes on what the kernel itself fixes (its cluster, its required block), and checks the arguments against it.
PreparedLaunch prepare(Launch launch, BuiltKernel built, const Architecture& arch);

// Runs it, and adds what was measured to its observation. Returns the buffers' sums.
std::vector<std::uint64_t> measure(Worker& worker, PreparedLaunch& prepared, const MeasureOptions& options);

bool is_possible(const Observation& observation, const Architecture& arch);

}  // namespace warpbound
