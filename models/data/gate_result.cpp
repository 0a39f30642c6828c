#include "models/data/gate_result.hpp"

#include <algorithm>

namespace warpbound {

void sort_changes(Comparison& comparison) {
  const auto is_worse = [](const auto& a, const auto& b) { return kChangeRanks[a.kind] < kChangeRanks[b.kind]; };
  std::stable_sort(comparison.changes.begin(), comparison.changes.end(), is_worse);
  std::stable_sort(comparison.program_changes.begin(), comparison.program_changes.end(), is_worse);
}

}  // namespace warpbound
