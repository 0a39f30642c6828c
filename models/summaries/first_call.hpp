#pragma once

#include "models/data/report.hpp"

namespace warpbound {

// A function that consumes its inputs does different work in its first call than in the measured ones. This adds a note
// to each kernel whose times show that.
void note_other_work_in_first_call(const Report& first_call, Report& measured);

}  // namespace warpbound
