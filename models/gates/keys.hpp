#pragma once

#include "models/data/report.hpp"

namespace warpbound {

// Gives every kernel its key. Those that share a name are numbered by file, then in the order of the input.
void assign_keys(Report& report);

// Appends #2, #3 and so on to each key that an earlier kernel has.
void make_keys_unique(Report& report);

}  // namespace warpbound
