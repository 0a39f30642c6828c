#pragma once

#include "analyzer/simulator/machine/step.hpp"
#include "analyzer/simulator/tracking/horizon.hpp"

namespace warpbound::sim {

EvolutionRule evolution_rule_for(const Instruction& in);

// The evolution of an operand, for the step's threads.
Evolution evolution_of(const Step& step, Slot slot);

// The evolution of the result of an instruction that only computes, before it is executed. Where that holds only so
// far, as a comparison's outcome does, the horizon is narrowed.
Evolution evolution_of_result(const Step& step, Horizon& horizon);

}  // namespace warpbound::sim
