#pragma once

#include "models/data/report.hpp"

namespace warpbound {

// For each profiled run of an assessed report: the time under each verdict, and the changes worth most to the whole.
void summarize_programs(Report& report);

}  // namespace warpbound
