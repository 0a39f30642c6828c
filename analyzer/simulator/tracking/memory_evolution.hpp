#pragma once

#include <map>

#include "analyzer/simulator/tracking/evolution.hpp"

namespace warpbound::sim {

struct Step;

// The evolution of what a block's memory holds. A variable at a fixed place in shared or local memory, as a call's
// argument is, keeps its own. All else is as irregular as anything that was stored to its buffer or state space.
class MemoryEvolution {
 public:
  // For an instruction that moves data, before it is executed. Returns the evolution of what it loads.
  Evolution move(const Step& step, Axes unforeseen);

  // A call hands over these bytes of its frame.
  void copy_local(const Step& step, Bits from, Bits to, std::int64_t bytes);
  // Whether a store was executed at all is irregular.
  void taint_stores(Axes irregular) { any_store_ |= irregular; }
  void forget(int axis, bool was_cut);

 private:
  struct Variable {
    int bytes = 0;
    RegisterEvolution evolution;
  };

  Evolution loaded(const Step& step, std::size_t operand, Space space);

  std::map<Bits, Variable> variables_;  // by address; a local one has its warp in it
  std::map<Bits, Axes> scattered_;      // by buffer or state space
  Axes any_store_ = 0;
};

}  // namespace warpbound::sim
