#pragma once

#include <cuda.h>

#include <cstdint>
#include <string>
#include <vector>

#include "analyzer/gpu/cupti/metric_set.hpp"

struct CUpti_RangeProfiler_Object;

namespace warpbound {

Chip chip_of(CUcontext context, int device);

enum class Ranges {
  each_kernel,           // The caller repeats the launches for each pass.
  each_kernel_replayed,  // CUPTI repeats them, saving and restoring all of the GPU's memory.
  marked,                // Only kernels between push() and pop() are counted; others run as usual.
};

// Counts the ranges between start() and stop().
class RangeProfiler {
 public:
  explicit RangeProfiler(CUcontext context);
  ~RangeProfiler();
  RangeProfiler(const RangeProfiler&) = delete;
  RangeProfiler& operator=(const RangeProfiler&) = delete;

  // `metrics` must outlive the collection.
  void configure(const MetricSet& metrics, Ranges ranges, std::size_t most_ranges);
  void start();
  void push(const std::string& name);
  void pop();
  // Returns true after the last pass.
  bool stop();
  // Returns one entry for each range, in order.
  std::vector<Readings> results();
  // Forgets the ranges so far.
  void clear();

 private:
  CUpti_RangeProfiler_Object* profiler_ = nullptr;
  const MetricSet* metrics_ = nullptr;
  std::vector<std::uint8_t> data_;
  std::vector<std::uint8_t> blank_data_;  // Copying it is far faster than having CUPTI clear the data.
};

}  // namespace warpbound
