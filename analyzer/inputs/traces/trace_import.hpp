#pragma once

#include <optional>
#include <vector>

#include "analyzer/inputs/traces/trace.hpp"
#include "models/data/report.hpp"

namespace warpbound {

// Makes a report with a run for each trace, which has yet to be assessed. `given` is the GPU that the user named.
Report import_traces(std::vector<Trace> traces, const std::optional<DeviceProfile>& given);

}  // namespace warpbound
