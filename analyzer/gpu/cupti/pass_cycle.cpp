#include "analyzer/gpu/cupti/pass_cycle.hpp"

#include "models/base/errors.hpp"

namespace warpbound {

PassCycle::PassCycle(CUcontext context, const MetricSet& metrics, Ranges ranges, std::size_t most_ranges)
    : profiler_(context) {
  profiler_.configure(metrics, ranges, most_ranges);
}

void PassCycle::open(int pass) {
  constexpr int most_passes = 64;
  // CUPTI heeds no request for a certain pass, so those in between count an empty range.
  for (int skipped = 0; pass_ != pass; ++skipped) {
    if (skipped == most_passes) throw MachineError("CUPTI does not go through its passes in order");
    profiler_.start();
    begin_range();
    end_range();
    close();
  }
  profiler_.clear();
  ranges_ = 0;
  profiler_.start();
}

std::vector<Readings> PassCycle::close() {
  pass_ = profiler_.stop() ? 0 : pass_ + 1;
  return profiler_.results();
}

}  // namespace warpbound
