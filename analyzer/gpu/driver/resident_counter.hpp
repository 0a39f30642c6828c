#pragma once

#include <string_view>

#include "analyzer/gpu/driver/driver.hpp"
#include "models/data/device_profile.hpp"

namespace warpbound {

constexpr std::string_view kResidentCounterKernel = "warpbound_count_residents";

// Counts how many blocks an SM really holds, with a stand-in kernel. The GPU must be idle otherwise.
class ResidentCounter {
 public:
  explicit ResidentCounter(const DeviceAttributes& gpu);

  int count(int threads, std::int64_t shared_bytes, int carveout_percent);

 private:
  unsigned blocks_;
  std::int64_t stay_cycles_;
  Owner<CUmodule> module_;
  Owner<CUstream> stream_;
  DeviceMemory counts_;
};

}  // namespace warpbound
