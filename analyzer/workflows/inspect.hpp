#pragma once

#include <filesystem>

#include "analyzer/workflows/analyze.hpp"
#include "models/inspection.hpp"

namespace warpbound {

struct InspectOptions {
  // For kernels whose binary or metadata does not fix them.
  std::optional<Dim3> block;
  std::optional<std::int64_t> dynamic_shared_bytes;

  std::vector<std::string> archs;             // to keep, and to compile sources for; sm_90 keeps sm_90a too
  std::optional<std::string> kernel_pattern;  // a regular expression
  std::optional<KernelOrder> order;           // unset: the input's
  std::optional<DeviceProfile> device;
  CompilerOptions compiler;
  // A summary only counts most kernels, so entries get no keys, and one may stand for all with the same figures.
  bool only_for_summary = false;
  Progress progress = [](std::size_t, std::size_t, const std::string&) {};
};

// The kernels of binaries, logs, sources and folders; "-" is standard input. A file that cannot be read, or an input
// without a kernel, is the outcome's failure, and is thrown where that leaves no kernel at all.
Outcome inspect_files(const std::vector<std::filesystem::path>& inputs, const InspectOptions& options);

}  // namespace warpbound
