#pragma once

#include <set>

#include "analyzer/profiler/recorder/stall_file.hpp"
#include "models/program/launch_groups.hpp"

namespace warpbound {

// One stretch of a program for which stalls were sampled.
struct StallRound {
  std::set<GroupKey> launched;
  StallsByCubin stalls;
};

// Finds the stalls of the top rows. Each row takes them from the first round in which no other kernel of its name ran,
// or else gets a note on why it has none.
std::vector<KernelStalls> match_stalls(const std::vector<StallRound>& rounds, std::vector<GroupRow>& rows);

}  // namespace warpbound
