#pragma once

#include "analyzer/simulator/machine/state.hpp"

namespace warpbound::sim {

// How many blocks lie before and after the running one, along each axis, in a box around it.
struct BlockBox {
  Dim3 before{};
  Dim3 after{};

  [[nodiscard]] Axes axes() const;  // along which it holds more than one block
};

// How far, in blocks and in iterations of the watched loops, every decision so far is known to come out as it did here.
// Each function narrows that range until a value with these strides falls by at most `down` and rises by at most `up`.
// It returns the axes that it did not narrow, along which the value counts as irregular instead.
class Horizon {
 public:
  BlockBox reach;
  bool may_split_grid = false;
  // The value only goes into addresses, and so counts as irregular wherever it wraps round.
  bool is_for_address = false;
  std::int64_t shortest_piece = 0;    // A value that wraps round in as few iterations shows each of its phases anyway.
  std::int64_t shortest_stretch = 0;  // A decision that holds for fewer iterations does not stop a cut.

  Axes confine(Warp& warp, const Strides& strides, double down, double up);
  // For a value that wraps round at either end of a range of that `size`.
  Axes confine_to_piece(Warp& warp, Strides strides, double down, double up, double size);

 private:
  Axes confine_grid(const Strides& strides, double room, int direction);
};

}  // namespace warpbound::sim
