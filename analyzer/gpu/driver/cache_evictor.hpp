#pragma once

#include <string_view>

#include "analyzer/gpu/driver/driver.hpp"
#include "models/data/device_profile.hpp"

namespace warpbound {

constexpr std::string_view kEvictorKernel = "warpbound_evict";

// Pushes everything out of L2, by reading a buffer of its own.
class CacheEvictor {
 public:
  explicit CacheEvictor(const DeviceAttributes& gpu);

  void flush_l2(CUstream stream) const;

 private:
  Owner<CUmodule> module_;
  DeviceMemory buffer_;
};

}  // namespace warpbound
