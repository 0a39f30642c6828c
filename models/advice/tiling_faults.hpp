#pragma once

#include "models/advice/fix.hpp"

// Faults in how a loop's work is cut up: tiles that are too small, too few stages, too little data for each thread.
namespace warpbound {

// In Triton a tile takes only other numbers. Elsewhere it takes a rewrite, which a gain of the solver's error would not
// repay.
constexpr double kWorthARewrite = 1.25;

struct Rereading {
  Unit level;       // L2, or L1 and shared memory
  double passes;    // of each distinct byte through it
  int tile_growth;  // of the outputs that a block computes
  bool has_tiles;   // True if the kernel already keeps its inputs in shared memory.
};
std::optional<Fault<Rereading>> find_rereading(const FindingContext& context);

// The same work with `growth` times as many outputs in each block's tile. It may be below 1. Unset where such a
// tile does not fit an SM.
std::optional<Fix> with_tile_grown(const FindingContext& context, double growth);

// Long sums of products of shared inputs, on the FP32 pipe. Another pipe has another floor, so this has no gain.
struct IdleTensorCores {
  double times_faster;  // with 16-bit inputs
  bool has_tf32;
  bool needs_k_major;  // for TF32
};
std::optional<IdleTensorCores> find_idle_tensor_cores(const FindingContext& context);

struct ShallowPipeline {
  double waiting_share;  // of a block's life
  bool has_async_copies;
  bool is_shared_full;
};
std::optional<Fault<ShallowPipeline>> find_shallow_pipeline(const FindingContext& context);

struct ThinIterations {
  double bytes_per_thread;  // in one load
  double overhead_share;    // of the instructions
};
std::optional<Fault<ThinIterations>> find_thin_iterations(const FindingContext& context);

// A Triton program with more threads than can share its tile.
struct SpareThreads {
  std::int64_t parts;
  bool are_rows;  // Otherwise they are elements.
  int threads;
};
std::optional<Fault<SpareThreads>> find_spare_threads(const FindingContext& context);

struct ShallowTiles {
  int row_bytes;  // of one stage
};
std::optional<Fault<ShallowTiles>> find_shallow_tiles(const FindingContext& context);

}  // namespace warpbound
