#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <optional>
#include "models/data/counters.hpp"

// This table maps the model's counters to NVIDIA's metrics.
namespace warpbound {

// What it costs to collect a metric.
enum class Tier {
  essential,     // These are enough for a verdict.
  detailed,      // Findings need these.
  matrix,        // The tensor pipe's operations take several passes, so they are counted only where it is used.
  instrumented,  // These need a patched copy of the kernel, which runs many times slower.
  rollup,        // These cost many passes and add little, so they are only read from exports.
};

struct Metric {
  Counter counter;
  std::vector<std::string> names;  // Chips spell some metrics differently; the first name that exists is used.
  Tier tier;
  double scale = 1;  // The factor from the metric's base unit to the counter's.
};

const std::vector<Metric>& metric_table();

// These metrics replace DRAM's on a GPU that shares the processor's memory.
const std::vector<Metric>& integrated_metrics();

// Says whether the counter is of a unit that some chips lack, so that its absence needs no note.
bool is_of_optional_part(Counter counter);

// Each note names the counters of `wanted` that `got` lacks, and is unset if there are none.
std::optional<std::string> left_out_note(const std::vector<Counter>& wanted, const std::vector<Counter>& got,
                                         std::string_view why);
std::optional<std::string> missing_note(std::vector<Counter> wanted, const std::vector<Counter>& got);

std::vector<Counter> counters_of(const std::vector<Tier>& tiers);

// Returns sets that each take one pass, for programs that cannot be replayed. The most useful counters come first, and
// the first set alone gives a verdict.
const std::vector<std::vector<Counter>>& single_passes();

// Returns NVIDIA's name for a stall: "long_scoreboard" for Counter::stall_memory.
std::string_view vendor_stall_name(Counter stall);

}  // namespace warpbound
