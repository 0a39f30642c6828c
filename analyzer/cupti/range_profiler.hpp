#pragma once

#include <cuda.h>

#include <cstdint>
#include <string>
#include <vector>

#include "analyzer/cupti/metric_set.hpp"

struct CUpti_RangeProfiler_Object;

namespace warpbound {

// What a MetricSet needs to know of a live GPU. Asking for it is the first thing that fails without permission.
struct Chip {
  std::string name;
  std::vector<std::uint8_t> availability;
};

Chip chip_of(CUcontext context, int device);

// Counts each kernel launched between start() and stop() as one range. The caller repeats the launches for each pass.
class RangeProfiler {
 public:
  explicit RangeProfiler(CUcontext context);
  ~RangeProfiler();
  RangeProfiler(const RangeProfiler&) = delete;
  RangeProfiler& operator=(const RangeProfiler&) = delete;

  // `metrics` must outlive the collection.
  void configure(const MetricSet& metrics, std::size_t most_ranges);
  void start();
  // True after the last pass.
  bool stop();
  // One entry for each launch, in order.
  std::vector<Counters> results();

 private:
  CUpti_RangeProfiler_Object* profiler_ = nullptr;
  const MetricSet* metrics_ = nullptr;
  std::vector<std::uint8_t> data_;
};

}  // namespace warpbound
