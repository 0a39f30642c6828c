#pragma once

#include "models/data/report.hpp"

namespace warpbound {

// Sets every kernel's key and `name_marks`. Kernels that share a name are numbered by file, then in the input's order.
void assign_keys(Report& report);

// Gives the next free number to each key that an earlier kernel has, and renews the marks.
void make_keys_unique(Report& report);

}  // namespace warpbound
