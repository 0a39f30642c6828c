#pragma once

#include "analyzer/cupti/metric_set.hpp"

namespace warpbound {

// As many of the counters, from the front, as fit into one pass.
std::vector<Counter> fit_into_one_pass(const Chip& chip, std::vector<Counter> counters);

// What to count in a running program. Unless launches are replayed, each pass is of use by itself, and the first gives
// a verdict. An `extra` metric that cannot be counted adds a note.
MetricSet program_metrics(const Chip& chip, bool replay, const std::vector<std::string>& extra,
                          std::vector<std::string>& notes);

}  // namespace warpbound
