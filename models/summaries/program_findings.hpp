#pragma once

#include "models/data/report.hpp"

namespace warpbound {

// Gives each profiled run of an assessed report its time under each verdict, and the changes that would gain most.
void summarize_programs(Report& report);

}  // namespace warpbound
