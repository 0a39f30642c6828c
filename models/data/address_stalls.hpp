#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace warpbound {

// What PC sampling saw at one instruction.
struct AddressStalls {
  std::string function;                   // its symbol
  std::uint64_t offset = 0;               // in bytes from the function's start
  std::map<std::string, double> samples;  // by stall reason
};

}  // namespace warpbound
