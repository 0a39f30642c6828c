#pragma once

#include "analyzer/simulator/code/program.hpp"

namespace warpbound::sim {

// Fills in the basic blocks, the loops and the ranks.
void find_control_flow(Program& program);

// The basic blocks that run or not, or more or less often, by the branch that ends `bb`: all up to where its paths
// reconverge.
std::vector<int> control_dependents(const Program& program, int bb);

}  // namespace warpbound::sim
