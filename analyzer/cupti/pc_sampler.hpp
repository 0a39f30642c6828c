#pragma once

#include <cuda.h>

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "models/data/observation.hpp"

namespace warpbound {

struct SampleBuffer;

// Samples where warps stall, in modules loaded after it was made.
class PcSampler {
 public:
  explicit PcSampler(CUcontext context);
  ~PcSampler();

  void start();
  // The samples of the kernel `symbol` and its callees by source line, largest share first. Throws a MachineError if
  // there are none.
  std::vector<LineStalls> stop(const std::string& image, const std::string& symbol);

 private:
  std::map<std::uint32_t, std::string> reasons_;
  std::unique_ptr<SampleBuffer> own_buffer_;  // CUPTI may write to it until sampling is disabled.
  std::unique_ptr<CUctx_st, void (*)(CUcontext)> enabled_;
};

}  // namespace warpbound
