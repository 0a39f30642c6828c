#pragma once

#include <filesystem>

#include "analyzer/api/workflows/analyze.hpp"
#include "analyzer/gates/gate.hpp"

namespace warpbound {

// Gives the outcome's report its gate. An impossible launch becomes the gate's business; any other failure stays, and
// fails the gate too, since part of the input went unchecked.
void check(Outcome& outcome, const Policy& policy, const Report* baseline);

}  // namespace warpbound
