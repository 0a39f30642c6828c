#pragma once

#include "models/advice/fix.hpp"

namespace warpbound {

// A configuration of a Triton kernel that multiplies tiles, and what it would take of an SM.
class TilePlan {
 public:
  // The launch's own. Unset where its tile is not known, or it has no product.
  static std::optional<TilePlan> of(const FindingContext& context);

  // Each of these is a plan that fits the registers and the shared memory, with the warps and stages that it needs.
  // It is unset where there is none.

  // The tile's area changes by `growth`, a power of two, and stays as near to square as it can.
  [[nodiscard]] std::optional<TilePlan> grown(double growth) const;
  // Each row of a stage fills a cache line. Unset where it does already.
  [[nodiscard]] std::optional<TilePlan> deepened() const;
  [[nodiscard]] std::optional<TilePlan> with_more_stages() const;
  // The fewest stages given up for `blocks` on an SM, if those left still cover the latency between them.
  [[nodiscard]] std::optional<TilePlan> with_room_for(int blocks) const;
  // More warps share the sums, or the tile shrinks.
  [[nodiscard]] std::optional<TilePlan> without_spills() const;

  [[nodiscard]] const Tiling& tiling() const { return tiling_; }
  [[nodiscard]] int warps() const { return warps_; }
  [[nodiscard]] int blocks_per_sm() const;
  // Attention shares out only its rows, so further warps would repeat the others' work.
  [[nodiscard]] int useful_warps() const;
  // The FP32 results that a block keeps.
  [[nodiscard]] double sums() const;
  // Whether its sums alone take more registers than a thread can have.
  [[nodiscard]] bool overflows_registers() const;
  // The bytes that it loads for each multiplication, against the launch's own.
  [[nodiscard]] double traffic() const;
  // The values in which it differs from the launch.
  [[nodiscard]] Suggestion change() const;

 private:
  TilePlan(const Workload& workload, double round_cycles, double rounds);

  [[nodiscard]] int stages() const { return tiling_.stages.value_or(1); }
  [[nodiscard]] double shared_bytes() const;
  [[nodiscard]] double stages_needed() const;
  [[nodiscard]] std::optional<TilePlan> with_warps_and_stages() const;
  [[nodiscard]] std::optional<TilePlan> with_stages_from(int fewest) const;

  const Workload* workload_;
  Tiling own_;  // the launch's
  Tiling tiling_;
  int warps_;
  double round_cycles_;  // that an SM at its floor takes for one stage of the launch's own tile
  double rounds_;        // of a block, with that tile
};

}  // namespace warpbound
