#pragma once

#include "analyzer/launch/files/arguments.hpp"
#include "analyzer/simulator/machine/lanes.hpp"

namespace warpbound::sim {

// An element of a buffer before the launch, bit for bit as analyzer/gpu/runner/helpers.cu makes it.
Bits initial_element(const Argument& buffer, Bits seed, Bits index);

}  // namespace warpbound::sim
