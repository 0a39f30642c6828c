#pragma once

#include "models/assessment.hpp"

namespace warpbound {

// The solver at the observed point, put into words.
Bottleneck judge(const Subject& subject, const Reduction& reduction, const LittlesLaw& law);

// The verdict and limiter of a launch that saturates `unit`.
Bottleneck bound_by(Unit unit);

// "too few loads in flight"
std::string_view limiter_phrase(Limiter limiter);

}  // namespace warpbound
