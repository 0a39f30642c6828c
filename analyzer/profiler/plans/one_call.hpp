#pragma once

#include "models/data/report.hpp"

namespace warpbound {

// Scales the report of a function that was called this often down to a single call, so that its counts and totals do
// not depend on what was measured. The pauses between the calls were not the function's, so idle time is dropped.
void reduce_to_one_call(Report& report, std::int64_t calls);

}  // namespace warpbound
