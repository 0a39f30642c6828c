#include "models/program/pass_merging.hpp"

#include <algorithm>

#include "models/queueing/sample_quality.hpp"

namespace warpbound {
namespace {

// One kernel and configuration may be given different amounts of work, as persistent kernels are. A counted launch
// that is only a little slower than the median did the same work, slowed by the counting.
double work_relative_to_median(double counted_us, double median_us) {
  constexpr double slowed_us = 5;
  constexpr double jitter_us = 2;
  const bool same_work = counted_us > 0.85 * median_us - jitter_us && counted_us < 1.2 * median_us + slowed_us;
  return same_work ? 1 : counted_us / median_us;
}

}  // namespace

Counters restated(const Counters& range, double time_us, double work) {
  const double length = *range[Counter::duration_us] / time_us;
  Counters counters = range;
  for (const Counter counter : all_of<Counter>()) {
    if (!range.has(counter)) continue;
    const bool is_length = counter == Counter::duration_us || counter == Counter::cycles;

    counters[counter] = is_share(counter) ? std::min(1.0, *range[counter] * length / work)
                                          : *range[counter] / (is_length ? length : work);
  }
  return counters;
}

void merge_pass(const Readings& readings, double counted_us, Observation& observation) {
  const Counters& pass = readings.counters;
  for (const auto& [name, value] : readings.extra) observation.extra_metrics[name] = value;
  if (!(pass[Counter::duration_us] > 0.0) || !(observation.time_us > 0.0) || counted_us <= 0) return;
  const double work = work_relative_to_median(counted_us, *observation.time_us);
  const Counters counters = restated(pass, *observation.time_us, work);
  for (const Counter counter : all_of<Counter>()) {
    if (counters.has(counter)) observation.counters[counter] = counters[counter];
  }
}

void merge_samples(const Counters& sampled, const Sampling& sampling, Observation& observation) {
  Counters& counters = observation.counters;
  if (counters.empty()) counters.source = sampled.source;
  const bool outranks = are_clean(sampling, *observation.time_us);
  for (const Counter counter : all_of<Counter>()) {
    // For L2, the metrics that can be sampled only approximate the counted ones.
    const bool is_approximate = counter == Counter::l2_tag_busy || counter == Counter::l2_data_busy;
    if (sampled.has(counter) && (!counters.has(counter) || (outranks && !is_approximate)))
      counters[counter] = sampled[counter];
  }
  observation.sampling = sampling;
}

}  // namespace warpbound
