#pragma once

#include "models/advice/fix.hpp"

namespace warpbound {

struct Gain {
  double speedup = 1;
  Severity severity = Severity::info;
  const LineStalls* line = nullptr;  // where PC sampling found the fault's stall most
  const SimulatedLine* simulated_line = nullptr;
};

// The solver's gain, so the next limit caps it, as does the floor. Unset where it is too small to be worth naming.
std::optional<Gain> gain_of(const FindingContext& context, const Fix& fix, std::optional<double> floor_us);

// Unset where the floor is not known.
std::optional<double> time_over_floor(const FindingContext& context);

// Whether tuning may stop: the time is near the floor, no finding has a gain, and none of this rests on a guess.
bool has_nothing_to_gain(const FindingContext& context);

}  // namespace warpbound
