#pragma once

#include <set>

#include "analyzer/inputs/cubin.hpp"
#include "analyzer/inputs/triton_metadata.hpp"
#include "analyzer/workflows/inspect.hpp"

namespace warpbound {

// Kernels that were compiled together.
struct KernelGroup {
  std::string origin;
  Cubin cubin;  // Its architecture is empty where a log names none.
  std::optional<TritonLaunch> triton;
};

// What the inputs of an inspection hold.
struct Inventory {
  std::vector<KernelGroup> groups;    // of the architectures that were asked for
  std::set<std::string> other_archs;  // that were passed over
  std::vector<std::string> notes;
  std::vector<Error> failures;
};

Inventory take_inventory(const std::vector<std::filesystem::path>& inputs, const InspectOptions& options);

}  // namespace warpbound
