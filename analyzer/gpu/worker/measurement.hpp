#pragma once

#include "analyzer/gpu/worker/worker.hpp"
#include "analyzer/launch/preparation/preparation.hpp"

namespace warpbound {

// Runs it, and adds what was measured to its observation. Returns the buffers' sums.
std::vector<std::uint64_t> measure(Worker& worker, PreparedLaunch& prepared, const MeasureOptions& options);

}  // namespace warpbound
