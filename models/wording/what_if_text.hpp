#pragma once

#include <string>

#include "models/queueing/what_if.hpp"

namespace warpbound {

// "Cap registers at 64 with __launch_bounds__(256, 4) for a fourth block"
std::string more_blocks_text(const MoreBlocks& step, const Workload& workload);

std::string advice_sentence(const MoreBlocks& step, const Workload& workload);
std::string advice_sentence(const OccupancyOutlook& outlook);

// The advice to stop, for a launch with no latency left to hide and no fault.
std::string stop_sentence(const Workload& workload, Limiter limiter, double time_over_floor);

}  // namespace warpbound
