#pragma once

#include "analyzer/gpu/cupti/range_profiler.hpp"

namespace warpbound {

// Counts the passes of one MetricSet on different launches, and reads each by itself. A profiler takes half a second to
// set up and keeps its first metrics, but moves on to their next pass in milliseconds, and after the last to the first.
class PassCycle {
 public:
  // `metrics` must outlive this.
  PassCycle(CUcontext context, const MetricSet& metrics, Ranges ranges, std::size_t most_ranges);

  void open(int pass);
  // These two bracket each launch, if ranges are marked.
  void begin_range() { profiler_.push(std::to_string(ranges_++)); }
  void end_range() { profiler_.pop(); }
  // Returns one entry for each range of the open pass.
  std::vector<Readings> close();

 private:
  RangeProfiler profiler_;
  int pass_ = 0;
  int ranges_ = 0;
};

}  // namespace warpbound
