#pragma once

#include "models/assessment.hpp"

namespace warpbound {

// Adds the reasons to doubt the benchmark itself, as findings without a speed-up. Errors go first.
void add_sanity_checks(const Subject& subject, Assessment& assessment);

}  // namespace warpbound
