#pragma once

#include "models/assessment.hpp"

namespace warpbound {

// The changes worth making, largest predicted gain first. Each gain is the solver's, so the next limit caps it.
std::vector<Finding> findings_of(const Subject& subject, const Reduction& reduction, const Assessment& assessment);

}  // namespace warpbound
