#pragma once

#include <map>
#include <optional>
#include <string>

#include "models/data/observation.hpp"

namespace warpbound {

// How Triton launches a kernel. Its cache has NAME.json beside each NAME.cubin.
struct TritonLaunch {
  LaunchShape shape;
  std::map<std::string, std::string> parameters;  // what tells an autotuner's kernels of one name apart
};

// Unset for JSON that is not Triton's.
std::optional<TritonLaunch> read_triton_metadata(std::string text);

}  // namespace warpbound
