#pragma once

#include "analyzer/api/workflows/outcome.hpp"
#include "analyzer/compiler/inventory/inventory.hpp"
#include "models/summaries/inspection.hpp"

namespace warpbound {

struct InspectOptions {
  InventoryOptions inventory;

  // For kernels whose binary or metadata does not fix them.
  std::optional<Dim3> block;
  std::optional<std::int64_t> dynamic_shared_bytes;

  std::optional<std::string> kernel_pattern;  // a regular expression
  std::optional<KernelOrder> order;           // unset: the input's
  // A summary only counts most kernels, so entries get no keys, and one may stand for all with the same figures.
  bool only_for_summary = false;
  bool rejects_failed_builds = false;  // A gate has its own ruling on them.
};

// The kernels of binaries, logs, sources and folders. A file that cannot be read, or an input without a kernel, is the
// outcome's failure, and is thrown where that leaves no kernel at all.
Outcome inspect_files(const std::vector<Input>& inputs, const InspectOptions& options);

}  // namespace warpbound
