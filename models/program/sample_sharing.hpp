#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "models/data/observation.hpp"

namespace warpbound {

// What the whole GPU did in one interval of a few microseconds.
struct Sample {
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  Counters counters;
};

// A launch or a copy that ran during the samples. Launches with the same owner are taken to behave alike. A copy has no
// owner.
struct RunningWork {
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  std::optional<std::size_t> owner;
};

// The part of some samples that fell to one owner.
struct SampledWork {
  // These are totals. For a utilisation, the total is the microseconds for which the unit was busy.
  std::vector<std::pair<Counter, double>> amounts;
  double time_us = 0;
  double own_us = 0;  // the part of `time_us` in samples that held hardly any other work
  double interval_us = 0;
  std::int64_t launches = 0;
  // These are left out, since their counts cannot be told from their neighbours'.
  std::int64_t concurrent_launches = 0;

  void add(const SampledWork& more);
  // Returns the counters of a launch of this length, at the sampled rates. `time_us` must be more than 0.
  [[nodiscard]] Counters counters_for(double launch_us) const;
  [[nodiscard]] Sampling summary() const;
};

// Drops the first sample of each window, which covers the gap before it, and any that a stop has cut short.
std::vector<Sample> regular_samples(std::vector<Sample> samples);

// Attributes the samples to the work, and returns one entry for each owner. The samples must be in order of time, and
// may have gaps.
std::vector<SampledWork> share_out(const std::vector<Sample>& samples, std::vector<RunningWork> work,
                                   std::size_t owners);

}  // namespace warpbound
