#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace warpbound {

// What PC sampling saw at one instruction.
struct AddressStalls {
  std::string function;                   // its symbol
  std::uint64_t offset = 0;               // in bytes from the function's start
  std::map<std::string, double> samples;  // by stall reason
};

// Where warps stalled, by the checksum of the cubin.
using StallsByCubin = std::map<std::uint64_t, std::vector<AddressStalls>>;

}  // namespace warpbound
