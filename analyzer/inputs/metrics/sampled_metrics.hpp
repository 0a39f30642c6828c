#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "models/data/counters.hpp"

namespace warpbound {

// A counter is the sum of its metrics, each times its scale.
struct SampledMetric {
  Counter counter;
  std::string name;
  double scale = 1;
};

// Lists what PM sampling can read in one pass on a chip ("GH100"), the most useful first. A chip may lack some.
std::vector<SampledMetric> sampled_metrics(std::string_view chip);

// Says whether the chip takes its sampling interval as a time. Other chips count it in cycles.
bool has_timed_sampling(std::string_view chip);

}  // namespace warpbound
