#pragma once

#include "models/data/report.hpp"
#include "models/kernels/for_each.hpp"

namespace warpbound {

// Sets `name_marks` for the kernels whose names differ, but whose labels would not.
void mark_similar_names(std::vector<KernelReport>& kernels, const ForEach& for_each = in_order);

}  // namespace warpbound
