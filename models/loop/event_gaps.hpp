#pragma once

#include <map>

#include "models/loop/step_event.hpp"

namespace warpbound {

// The profiler held the program up from each start to its end.
using Pauses = std::map<std::int64_t, std::int64_t>;

// Gives each event its time, the part of that which other work hides, and the idle time before it. `busy_until_ns` is
// the end of earlier events, or 0. Returns the end of these.
std::int64_t fill_in_times(std::vector<StepEvent>& events, const Pauses& pauses, std::int64_t busy_until_ns);

struct PlacedRest {
  std::size_t place = 0;  // of the traced event before it
  StepEvent event;
};

// The GPU seems idle during a rest. This takes the rests out of the events, and their time out of the gaps. The events
// are in the order of their calls, and have their times.
std::vector<PlacedRest> take_out_rests(std::vector<StepEvent>& events);

}  // namespace warpbound
