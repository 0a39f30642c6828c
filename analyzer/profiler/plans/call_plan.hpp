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

// Tracing adds some 60 ns to each block, and timing a launch alone 2 us to the whole. They are even at about 32 waves.
constexpr std::int64_t kFewestBlocksToTimeAlone = 32'768;

// Each adds a millisecond to every pass.
constexpr std::size_t kMostCountedKernels = 64;
// Several times what the passes take, for a function whose launches change from call to call.
constexpr int kMostCountingCalls = 32;
// For timing, and again for sampling, in a process that works with others.
constexpr int kCallsWithPeers = 20;

// `needs_load`: to sample stalls, or for the clocks to rise.
bool has_surveyed_enough(StageProgress progress, bool needs_load);
bool has_enough_timings(StageProgress progress);
// `was_quiet`: whether no launch of the last call took part.
bool has_enough_experiments(StageProgress progress, bool was_quiet);
bool fills_a_window(StageProgress progress);

// When, from the start of a call that takes this long, each sampling window is to open. The latest comes first.
std::vector<std::int64_t> window_delays_ns(std::int64_t call_ns);

// The rows that are worth counting, as TargetedPasses takes them.
std::set<std::uint64_t> largest_kernels(const std::vector<GroupRow>& rows);

}  // namespace warpbound
