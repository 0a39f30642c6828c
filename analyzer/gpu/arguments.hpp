#pragma once

#include <vector>

#include "analyzer/gpu/helpers.hpp"
#include "analyzer/gpu/job.hpp"

namespace warpbound {

// A launch's arguments, with their buffers allocated and filled on the GPU.
class DeviceArguments {
 public:
  // `arguments` must outlive this.
  DeviceArguments(const std::vector<Argument>& arguments, const Helpers& helpers);

  // As cuLaunchKernel takes them.
  [[nodiscard]] void** pointers() { return pointers_.data(); }

  void refill(CUstream stream) const;

  // What has changed since the fill, and each buffer's sum.
  void inspect(JobResult& result) const;

  [[nodiscard]] std::vector<DeviceMemory> copy_buffers() const;
  [[nodiscard]] bool buffers_match(const std::vector<DeviceMemory>& reference, double tolerance) const;

 private:
  struct Buffer {
    const Argument* specification;
    int argument;
    DeviceMemory memory;
    std::optional<DeviceMemory> file_contents;
  };

  const Helpers& helpers_;
  std::vector<PackedArgument> packed_;
  std::vector<void*> pointers_;
  std::vector<Buffer> buffers_;
};

}  // namespace warpbound
