#pragma once

#include "analyzer/compiler/compiler.hpp"
#include "analyzer/launch/preparation/signature.hpp"

namespace warpbound {

// An entry that is known to suit its compiled kernel. It may still lack what running it needs.
struct PreparedEntry {
  LaunchEntry entry;
  BuiltKernel built;
  Signature signature;
  Observation observation;  // all that is known before it runs
};

// Takes on what the kernel itself fixes (its cluster, its required block), and checks the arguments and symbols
// against it.
PreparedEntry prepare(LaunchEntry launch, BuiltKernel built, const Architecture& arch);

bool is_possible(const Observation& observation, const Architecture& arch);

}  // namespace warpbound
