#pragma once

#include "analyzer/gpu/cupti/metric_set.hpp"

namespace warpbound {

// Chooses what to count in a running program. Unless launches are replayed, each pass is of use by itself, and the
// first gives a verdict. Whatever is left out is named in a note.
MetricSet program_metrics(const Chip& chip, bool replay, const std::vector<std::string>& extra,
                          std::vector<std::string>& notes);

}  // namespace warpbound
