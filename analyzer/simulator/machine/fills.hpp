#pragma once

#include "analyzer/simulator/machine/lanes.hpp"
#include "models/data/arguments.hpp"

namespace warpbound::sim {

// An element of a buffer before the launch, bit for bit as analyzer/gpu/runner/helpers.cu makes it.
Bits initial_element(const Argument& buffer, Bits seed, Bits index);

}  // namespace warpbound::sim
