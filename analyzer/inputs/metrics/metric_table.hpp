#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <optional>
#include "models/data/counters.hpp"

// NVIDIA's names for the counters.
namespace warpbound {

// What it costs to collect a metric.
enum class Tier {
  essential,     // enough for a verdict
  detailed,      // for findings
  matrix,        // several passes for the tensor pipe's operations, so only where it is used
  instrumented,  // needs a patched copy of the kernel, which runs many times slower
  rollup,        // more passes for little: read from exports, never collected
};

struct Metric {
  Counter counter;
  std::vector<std::string> names;  // chips spell some differently; the first that exists is used
  Tier tier;
  double scale = 1;  // from the metric's base unit to the counter's
};

const std::vector<Metric>& metric_table();

// What stands in for DRAM's counters on a GPU that shares the processor's memory.
const std::vector<Metric>& integrated_metrics();

// Whether it counts a part that some chips do not have, so that nothing is lost where it is missing.
bool is_of_optional_part(Counter counter);

// Each names the counters of `wanted` that `got` lacks. Unset where there are none.
std::optional<std::string> left_out_note(const std::vector<Counter>& wanted, const std::vector<Counter>& got,
                                         std::string_view why);
std::optional<std::string> missing_note(std::vector<Counter> wanted, const std::vector<Counter>& got);

std::vector<Counter> counters_of(const std::vector<Tier>& tiers);

// For programs that cannot be replayed: sets that each take one pass, the most telling counters first. The first set
// alone gives a verdict.
const std::vector<std::vector<Counter>>& single_passes();

// NVIDIA's word for a stall: "long_scoreboard" for Counter::stall_memory.
std::string_view vendor_stall_name(Counter stall);

}  // namespace warpbound
