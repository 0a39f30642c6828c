#pragma once

#include <set>

#include "analyzer/recorder/instruments.hpp"
#include "analyzer/recorder/stall_file.hpp"
#include "models/program/launch_groups.hpp"

namespace warpbound {

// Finds the top rows' stalls among those of each GPU, or gives a row a note on why it has none. `sampled` holds the
// keys of the launches that were made while stalls were sampled.
std::vector<KernelStalls> match_stalls(const std::map<int, StallsByCubin>& stalls, const std::set<GroupKey>& sampled,
                                       std::vector<GroupRow>& rows);

}  // namespace warpbound
