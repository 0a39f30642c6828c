#pragma once

#include "models/data/observation.hpp"

namespace warpbound {

// A counted range is longer than its kernel, which dilutes every share. This restates its counters, which must have a
// duration, for a launch of `time_us`. The counted launch did `work` times that launch's work.
Counters restated(const Counters& range, double time_us, double work = 1);

// Adds a pass that was counted on a launch of `counted_us`, restated for the observation's median launch. A later pass
// replaces what an earlier one gave, having had warmer caches.
void merge_pass(const Readings& readings, double counted_us, Observation& observation);

// Adds what samples show. Sampling does not disturb the program, so clean samples take precedence over a counted pass.
void merge_samples(const Counters& sampled, const Sampling& sampling, Observation& observation);

}  // namespace warpbound
