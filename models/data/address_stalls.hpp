#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace warpbound {

// The samples that PC sampling took at one instruction.
struct AddressStalls {
  std::string function;                   // The mangled name.
  std::uint64_t offset = 0;               // In bytes from the function's start.
  std::map<std::string, double> samples;  // The count for each stall reason.
};

// The sampled instructions of each cubin, which is keyed by its checksum.
using StallsByCubin = std::map<std::uint64_t, std::vector<AddressStalls>>;

}  // namespace warpbound
