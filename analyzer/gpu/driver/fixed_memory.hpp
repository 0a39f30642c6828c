#pragma once

#include <vector>

#include "analyzer/gpu/driver/driver.hpp"
#include "models/base/errors.hpp"

namespace warpbound {

struct AddressRange {
  CUdeviceptr address = 0;
  std::size_t bytes = 0;
};

// Something else in the process lies there, or the driver cannot map memory by address at all.
struct AddressRefused : MachineError {
  using MachineError::MachineError;
};

// The fewest ranges of whole, aligned `unit`s that cover these, in order.
std::vector<AddressRange> covering(std::vector<AddressRange> ranges, std::size_t unit);

// Memory of the current context's GPU at the addresses that are asked for, in pages as large as cuMemAlloc's.
class FixedMemory {
 public:
  // Throws an AddressRefused, or a MachineError where there is too little memory.
  explicit FixedMemory(const std::vector<AddressRange>& ranges);
  ~FixedMemory();
  FixedMemory(const FixedMemory&) = delete;
  FixedMemory& operator=(const FixedMemory&) = delete;

 private:
  FixedMemory() = default;
  void reserve(const AddressRange& range);
  void map(const AddressRange& pages, const CUmemAllocationProp& properties);

  std::vector<AddressRange> reserved_;
  std::vector<AddressRange> mapped_;
};

}  // namespace warpbound
