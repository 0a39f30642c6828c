#pragma once

#include "models/data/observation.hpp"

namespace warpbound {

// How much a kernel's sampled counters can be trusted with.
// Whether each sample held mostly this kernel, and there were enough for a whole launch.
bool are_clean(const Sampling& sampling, double launch_us);

// Whether they show a unit so busy that counted passes would add nothing to the verdict.
bool show_saturation(const Counters& sampled);

}  // namespace warpbound
