#pragma once

#include "models/step_advice/step_view.hpp"

namespace warpbound {

// Returns the changes to a program, each with the speed-up of its step, the largest first.
std::vector<Finding> step_findings(const StepView& view);

// Puts a finding that has no line yet at the caller's.
void locate(Finding& finding, const Caller* caller);

}  // namespace warpbound
