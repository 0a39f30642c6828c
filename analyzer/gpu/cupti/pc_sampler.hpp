#pragma once

#include <cuda.h>

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "models/data/address_stalls.hpp"

namespace warpbound {

struct SampleBuffer;

// Samples where warps stall.
class PcSampler {
 public:
  // Each SM gives a sample every 2 to the `period_power` cycles.
  PcSampler(CUcontext context, std::uint32_t period_power);
  ~PcSampler();

  void start();
  StallsByCubin stop();

 private:
  std::map<std::uint32_t, std::string> reasons_;
  std::unique_ptr<SampleBuffer> own_buffer_;  // CUPTI may write to it until sampling is disabled.
  std::unique_ptr<CUctx_st, void (*)(CUcontext)> enabled_;
};

// Returns the checksum by which StallsByCubin knows this cubin.
std::uint64_t cubin_checksum(std::string_view cubin);

}  // namespace warpbound
