#pragma once

#include "analyzer/simulator/code/program.hpp"

// Each function says, for each instruction, whether its results, or the data that it writes, must be computed.
namespace warpbound::sim {

// That is the backward slice of the addresses and branches, whose values are said to steer the kernel.
// Counts depend only on addresses and branches, so most values need not be computed: a matrix product multiplies
// nothing. `steering` assumes that no value goes through global memory on its way to one of them.
enum class Values { steering, steering_through_global, all };

std::vector<bool> needed_instructions(const Program& program, Values values);

// For the decisions alone: guards, jumps, and the selections and clamps among the `needed` instructions.
std::vector<bool> deciding_instructions(const Program& program, Values values, const std::vector<bool>& needed);

std::vector<bool> instructions_behind(const Program& program, Values values, const std::vector<Slot>& slots);

// For each register, the instructions that write it.
std::vector<std::vector<int>> writers_of_registers(const Program& program);

}  // namespace warpbound::sim
