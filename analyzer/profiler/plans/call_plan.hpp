#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include "models/program/launch_groups.hpp"

// How often a function is called for each thing that is measured of it.
namespace warpbound {

struct StageProgress {
  int calls = 0;
  std::int64_t elapsed_ns = 0;
};

// Tracing adds some 60 ns to each block, and timing a launch alone adds 2 us to the whole. The two costs are equal at
// about 32 waves.
constexpr std::int64_t kFewestBlocksToTimeAlone = 32'768;

// Each counted kernel adds a millisecond to every pass.
constexpr std::size_t kMostCountedKernels = 64;
// This is several times what the passes need. It ends counting for a function whose launches change from call to call.
constexpr int kMostCountingCalls = 32;
// A process that works with others makes exactly this many calls for timing, and again for sampling.
constexpr int kCallsWithPeers = 20;

// `needs_load` is true if stalls are being sampled, or if the clocks have to rise.
bool has_surveyed_enough(StageProgress progress, bool needs_load);
bool has_enough_timings(StageProgress progress);
// `was_quiet` is true if no launch of the last call took part.
bool has_enough_experiments(StageProgress progress, bool was_quiet);
bool fills_a_window(StageProgress progress);

// Returns when each sampling window should open, from the start of a call that takes this long. The latest comes first.
std::vector<std::int64_t> window_delays_ns(std::int64_t call_ns);

// Returns the rows that are worth counting, as targets for TargetedPasses.
std::set<std::uint64_t> largest_kernels(const std::vector<GroupRow>& rows);

}  // namespace warpbound
