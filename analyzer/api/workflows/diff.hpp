#pragma once

#include "analyzer/api/workflows/any_input.hpp"

namespace warpbound {

// The report of `after`, with its comparison to `before`. An impossible launch is a change, not a failure.
Outcome diff(const Report& baseline, Outcome outcome);

}  // namespace warpbound
