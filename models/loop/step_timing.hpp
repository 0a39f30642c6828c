#pragma once

#include "models/loop/loop_history.hpp"

namespace warpbound {

// Returns a step of the loop as it runs with no profiler, and gives the rows their shares of it. `is_own` is false for
// the trace of another tool, whose cost is not known.
Step step_of(const LoopRecord& loop, bool is_own, std::vector<GroupRow>& rows);

double most_added_by_tracing_us(StepEvents step);

}  // namespace warpbound
