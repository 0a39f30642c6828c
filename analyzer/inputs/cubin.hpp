#pragma once

#include <string>
#include <vector>

#include "analyzer/inputs/byte_view.hpp"
#include "models/observation.hpp"

namespace warpbound {

struct CompiledKernel {
  std::string symbol;
  Resources resources;
  std::vector<int> parameter_bytes;
  std::optional<Dim3> required_block;
  std::optional<Dim3> cluster;
};

struct Cubin {
  std::string arch;
  bool linked = true;
  std::vector<CompiledKernel> kernels;
};

Cubin read_cubin(ByteView file);

}  // namespace warpbound
