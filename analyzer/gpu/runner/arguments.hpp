#pragma once

#include <string_view>
#include <vector>

#include "analyzer/gpu/runner/helpers.hpp"
#include "analyzer/gpu/runner/job.hpp"

namespace warpbound {

// What a launch reads and writes: its arguments, their buffers, and its module's variables.
class DeviceArguments {
 public:
  // `job` must outlive this. `module` was loaded from `cubin`.
  DeviceArguments(const Job& job, CUmodule module, std::string_view cubin, const Helpers& helpers);

  // As cuLaunchKernel takes them.
  [[nodiscard]] void** pointers() { return pointers_.data(); }

  // Notes what the first launch has changed. All below needs that.
  void find_changes();
  [[nodiscard]] bool has_changes() const;
  // Integers and variables may be counters, indices or locks, on which a second launch could fault or hang.
  [[nodiscard]] bool has_changed_only_floats() const;
  // Whether all buffers are still as the first launch left them.
  [[nodiscard]] bool are_as_first_left() const;

  enum class Which { changed, all };
  void restore(Which which, CUstream stream) const;
  // Passes the changed buffers through the caches, and leaves their values.
  void rewrite(CUstream stream) const;

  // What the first launch has changed, and each buffer's sum.
  void inspect(JobResult& result) const;

  [[nodiscard]] std::vector<DeviceMemory> copy_buffers() const;
  [[nodiscard]] bool buffers_match(const std::vector<DeviceMemory>& reference, double tolerance) const;

 private:
  struct Buffer {
    Argument specification;
    int argument = 0;  // counted from 1; 0 for a variable's
    std::uint64_t seed = 0;
    CUdeviceptr address = 0;
    std::optional<DeviceMemory> memory;   // unless it lies in a variable
    std::optional<DeviceMemory> initial;  // a copy, where a fill cannot give its contents again
    BufferTotals after_first;

    [[nodiscard]] std::size_t bytes() const { return specification.elements * size_of(specification.type); }
    [[nodiscard]] bool is_changed() const { return after_first.different > 0; }
  };

  Buffer& add_buffer(const Argument& specification, int argument);
  PackedArgument with_buffers(const Argument& value, int argument);
  void set_symbol(const Symbol& symbol, CUmodule module);
  void save_variables(CUmodule module, std::string_view cubin);
  void restore(const Buffer& buffer, CUstream stream) const;
  [[nodiscard]] BufferTotals totals_of(const Buffer& buffer) const;

  const Helpers& helpers_;
  std::vector<PackedArgument> packed_;
  std::vector<void*> pointers_;
  std::vector<Buffer> buffers_;  // those that the launch names, then the other variables, whose types are not known
  std::size_t named_buffers_ = 0;
};

}  // namespace warpbound
