#pragma once

#include "models/advice/fix.hpp"

// Faults in how a loop's work is cut up: tiles that are too small, too few stages, too little data for each thread.
namespace warpbound {

struct Rereading {
  Unit level;       // L2, or L1 and shared memory
  double passes;    // of each distinct byte through it
  int tile_growth;  // of the outputs that a block computes
  bool has_tiles;   // True if the kernel already keeps its inputs in shared memory.
};
std::optional<Fault<Rereading>> find_rereading(const FindingContext& context);

struct ShallowPipeline {
  double waiting_share;  // of a block's life
};
std::optional<Fault<ShallowPipeline>> find_shallow_pipeline(const FindingContext& context);

struct ThinIterations {
  double bytes_per_thread;  // in one load
  double overhead_share;    // of the instructions
};
std::optional<Fault<ThinIterations>> find_thin_iterations(const FindingContext& context);

}  // namespace warpbound
