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

// Something that ran meanwhile. Launches with the same owner are taken to do alike; a copy has none.
struct RunningWork {
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  std::optional<std::size_t> owner;
};

// The part of some samples that fell to one owner.
struct SampledWork {
  std::vector<std::pair<Counter, double>> amounts;  // totals; for a share, the microseconds for which it was busy
  double time_us = 0;
  double own_us = 0;  // of that, in samples that held hardly any other work
  double interval_us = 0;
  std::int64_t launches = 0;
  std::int64_t concurrent_launches = 0;  // left out: what ran beside them cannot be told from them

  void add(const SampledWork& more);
  // At the sampled rates, for a launch of this length. `time_us` must be more than 0.
  [[nodiscard]] Counters counters_for(double launch_us) const;
  [[nodiscard]] Sampling summary() const;
};

// Without the first of each window, which covers the gap before it, and any that a stop has cut short.
std::vector<Sample> regular_samples(std::vector<Sample> samples);

// One entry for each owner from 0 to `owners` - 1. The samples are in the order of time, and may have gaps.
std::vector<SampledWork> share_out(const std::vector<Sample>& samples, std::vector<RunningWork> work,
                                   std::size_t owners);

}  // namespace warpbound
