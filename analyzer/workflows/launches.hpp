#pragma once

#include "analyzer/compiler/compiler.hpp"
#include "analyzer/workflows/worker.hpp"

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

// The failures of work that carries on after them. The first one decides the exit status.
struct Failures {
  std::optional<Error> first;

  // Records the error in `observation` instead of throwing it.
  template <class Work>
  bool attempt(Observation& observation, Work work) {
    try {
      work();
      return true;
    } catch (const Error& error) {
      observation.error = error.what();
      if (!first) first.emplace(error.failure(), concat(observation.name, ": ", error.what()));
      return false;
    }
  }
};

}  // namespace warpbound
