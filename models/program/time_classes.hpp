#pragma once

#include <cstdint>
#include <map>
#include <vector>

namespace warpbound {

// Launches of one kernel and configuration may do different work, as those of a persistent kernel do. All that shows
// of it is their times, which are kept in bins a few percent wide and cut into classes at the valleys.
int time_bin_of(double time_us);

// The first bin of each class, rising. `launches` counts them by bin, and must not be empty.
std::vector<int> class_starts(const std::map<int, std::int64_t>& launches);

}  // namespace warpbound
