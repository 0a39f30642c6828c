#pragma once

#include <string>
#include <vector>

#include "analyzer/inputs/binary/byte_view.hpp"
#include "models/data/observation.hpp"

namespace warpbound {

struct CompiledKernel {
  std::string symbol;
  Resources resources;
  std::vector<int> parameter_bytes;
  std::optional<Dim3> required_block;
  std::optional<Dim3> cluster;
  int spill_instructions = 0;         // A cubin marks them, but does not hold their bytes.
  std::vector<std::string> notes;     // The assembler's warnings.
  bool calls_functions = false;       // This is set only in unlinked code, whose figures leave out callees.
  std::optional<std::string> unread;  // Why the figures may be wrong or too low.
  std::optional<std::string> error;   // The error with which the assembler refused the kernel.
};

struct Cubin {
  std::string arch;
  bool linked = true;
  std::vector<CompiledKernel> kernels;
};

bool is_cubin(std::string_view bytes);
Cubin read_cubin(ByteView file);

// From sm_90, the linker's figure includes the kilobyte that the driver reserves. The occupancy rules add it
// themselves.
std::int64_t without_reserved_shared(std::int64_t linked_bytes, int capability);

}  // namespace warpbound
