#pragma once

#include "models/data/report.hpp"

namespace warpbound {

// Gives every kernel its key and its name's marks. Those that share a name are numbered by file, then in the order of
// the input.
void assign_keys(Report& report);

// Gives the next free number to each key that an earlier kernel has, and renews the marks.
void make_keys_unique(Report& report);

}  // namespace warpbound
