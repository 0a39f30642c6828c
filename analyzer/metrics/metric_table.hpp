#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "models/counters.hpp"

// The one place that knows NVIDIA's names for the counters.
namespace warpbound {

// What it costs to collect a metric.
enum class Tier {
  essential,     // enough for a verdict
  detailed,      // for findings
  instrumented,  // needs a patched copy of the kernel, which runs many times slower
  rollup,        // many passes for little: read from exports, never collected
};

struct Metric {
  Counter counter;
  std::vector<std::string> names;  // chips spell some differently; the first that exists is used
  Tier tier;
  double scale = 1;  // from the metric's base unit to the counter's
};

const std::vector<Metric>& metric_table();

// NVIDIA's word for a stall: "long_scoreboard" for Counter::stall_memory.
std::string_view vendor_stall_name(Counter stall);

}  // namespace warpbound
