#pragma once

#include "analyzer/simulator/sampling/sampler.hpp"

namespace warpbound::sim {

// How many different bytes of a stream some consecutive blocks touch.
class Footprint {
 public:
  Footprint(const Sample& sample, AccessStream stream, const Dim3& grid);

  [[nodiscard]] double bytes(double blocks) const;
  [[nodiscard]] double block_bytes() const { return block_bytes_; }
  // Summed over all blocks: what is new to each, and what its threads ask for.
  [[nodiscard]] double first_bytes() const { return first_bytes_; }
  [[nodiscard]] double useful_bytes() const { return useful_bytes_; }
  [[nodiscard]] double shared_with_next_block() const { return grid_[0] > 1 ? 1 - sharing_.fresh[0] : 0; }
  // The share of a block's DRAM pages that no neighbour opens for it.
  [[nodiscard]] double own_pages() const;

 private:
  // As if each step along an axis brought the same share of new bytes.
  [[nodiscard]] double growing_bytes(double blocks) const;

  Dim3 grid_;
  StreamSharing sharing_;
  double first_bytes_ = 0;
  double useful_bytes_ = 0;
  double block_bytes_ = 0;
  double extent_bytes_ = 0;
  double window_bytes_ = 0;
  bool comes_back_ = false;  // The grid touches more than lies between its lowest and its highest address.
  bool is_random_ = false;
};

}  // namespace warpbound::sim
