#pragma once

#include "analyzer/api/workflows/outcome.hpp"
#include "analyzer/compiler/inventory/inventory.hpp"
#include "models/summaries/inspection.hpp"

namespace warpbound {

enum class InspectFor {
  gate,     // A failed build is left for the gate to rule on.
  listing,  // Every kernel gets an entry.
  summary,  // Most kernels are only counted, so entries get no keys, and one may stand for all with the same figures.
};

struct InspectOptions {
  InventoryOptions inventory;

  // These apply to kernels whose binary or metadata does not fix them.
  std::optional<Dim3> block;
  std::optional<std::int64_t> dynamic_shared_bytes;

  std::optional<std::string> kernel_pattern;  // a regular expression
  std::optional<KernelOrder> order;           // Without one, kernels keep the input's order.
  InspectFor purpose = InspectFor::gate;
};

// Lists the kernels of binaries, logs, sources and folders. A file that cannot be read, or an input without a kernel,
// is the outcome's failure, and is thrown where that leaves no kernel at all.
Outcome inspect_files(const std::vector<Input>& inputs, const InspectOptions& options);

}  // namespace warpbound
