#pragma once

#include "analyzer/simulator/lowering/lowering.hpp"

namespace warpbound::sim {

// A run of instructions in the order in which ptxas would have them issue: each as early as its inputs allow, so that
// loads come first, as many as there are registers for.
struct Schedule {
  struct Item {
    int instruction = 0;
    int first_input = 0;  // in `inputs`
    int end_input = 0;
  };
  std::vector<Item> items;
  std::vector<int> inputs;                   // a register that was set before, or ~index of an item
  std::vector<std::pair<int, int>> outputs;  // a register, and the item that sets it last
};

// The basic blocks that become one piece of code with `head`, once short branches are predicated.
std::vector<int> straight_run(const Program& program, const Lowering& lowering, int head);

// `registers` are those of a thread that hold nothing when the first basic block starts.
Schedule schedule_of(const Program& program, const Lowering& lowering, const std::vector<int>& basic_blocks,
                     int registers);

}  // namespace warpbound::sim
