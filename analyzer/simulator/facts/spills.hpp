#pragma once

#include "analyzer/simulator/code/program.hpp"
#include "analyzer/simulator/counting/tally.hpp"
#include "models/data/observation.hpp"

namespace warpbound::sim {

// PTX has no spills, and the assembler gives only their bytes, or a cubin the instructions that it `marks`. Adds their
// likely traffic to the tally of the whole launch, and returns how many instructions that is.
double add_spills(const Program& program, const Resources& resources, int marks, double blocks, int warps_per_block,
                  Tally& tally);

}  // namespace warpbound::sim
