#pragma once

#include "models/data/report.hpp"

namespace warpbound {

// Sets `name_marks` for the kernels whose names differ, but whose labels would not.
void mark_similar_names(std::vector<KernelReport>& kernels);

}  // namespace warpbound
