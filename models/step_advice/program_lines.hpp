#pragma once

#include "models/step_advice/step_view.hpp"

namespace warpbound {

// Sums the kernels' callers by line and module, and the step's work too if there is a `view` of one.
std::vector<ProgramLine> program_lines(const std::vector<const KernelReport*>& kernels, const StepView* view);

}  // namespace warpbound
