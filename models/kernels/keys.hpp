#pragma once

#include "models/data/report.hpp"
#include "models/kernels/for_each.hpp"

namespace warpbound {

// Sets every kernel's key and `name_marks`. Kernels that share a name are numbered by file, then in the input's order.
void assign_keys(Report& report, const ForEach& for_each = in_order);

// Gives the next free number to each key that an earlier kernel has, and renews the marks.
void make_keys_unique(Report& report);

}  // namespace warpbound
