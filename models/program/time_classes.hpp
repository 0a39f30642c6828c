#pragma once

#include <cstdint>
#include <map>
#include <vector>

namespace warpbound {

// Launches of one kernel and configuration may do different work, as those of a persistent kernel do. Only their times
// show that. These are kept in a histogram with bins a few percent wide, which is cut into classes at its valleys.
int time_bin_of(double time_us);

// Returns the first bin of each class, in rising order. `launches` is the histogram, and must not be empty.
std::vector<int> class_starts(const std::map<int, std::int64_t>& launches);

}  // namespace warpbound
