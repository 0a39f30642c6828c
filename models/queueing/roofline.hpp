#pragma once

#include "models/queueing/reduction.hpp"

namespace warpbound {

// FP32 and FP64 operations as the counters saw them.
std::optional<double> executed_flops(const Counters& counters);

EnumMap<Unit, std::optional<double>> utilization_of(const Reduction& reduction);

Roofline roofline_of(const Subject& subject, const Reduction& reduction);

}  // namespace warpbound
