#pragma once

#include "analyzer/simulator/machine/step.hpp"

// From sm_70, a shuffle, a vote or __syncwarp waits for the threads that it names, which may come to the same kind of
// instruction in another branch.
namespace warpbound::sim {

// What such a split waits for. It is neither a barrier's number nor an address.
constexpr Bits kWarpSync = ~Bits{0};

// The threads that the step names and that have not ended.
Mask members_of(const Step& step);

// Executes the instructions for which all members are there, and lets their threads go on. With `anyway`, it does not
// wait for members, as is needed where a mask names threads that never come. Returns whether any went on.
bool meet(BlockState& block, Warp& warp, const std::vector<Operation>& operations, bool anyway);

}  // namespace warpbound::sim
