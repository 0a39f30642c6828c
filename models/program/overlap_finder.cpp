#include "models/program/overlap_finder.hpp"

#include <algorithm>
#include <utility>

namespace warpbound {

std::vector<GroupPlace> OverlapFinder::add(const GroupPlace& place, std::int64_t start_ns, std::int64_t end_ns) {
  constexpr std::size_t remembered = 4096;
  constexpr int neighbours = 8;
  constexpr std::int64_t least_part = 5;
  constexpr std::int64_t least_ns = 10'000;  // A dependent launch may start this much before the last one's end.
  if (by_start_.size() == remembered) by_start_.erase(by_start_.begin());
  const auto own = by_start_.emplace(start_ns, Launch{end_ns, place});
  auto other = own;
  for (int step = 0; step < neighbours && other != by_start_.begin(); ++step) --other;

  std::vector<GroupPlace> named;
  for (; other != by_start_.end() && other->first < end_ns; ++other) {
    const std::int64_t shared_ns = std::min(end_ns, other->second.end_ns) - std::max(start_ns, other->first);
    if (other == own || shared_ns < least_ns) continue;
    for (const auto& entry : {own, other}) {
      Launch& launch = entry->second;
      launch.shared_ns += shared_ns;
      if (launch.shared_ns * least_part >= launch.end_ns - entry->first && !std::exchange(launch.was_named, true))
        named.push_back(launch.place);
    }
  }
  return named;
}

}  // namespace warpbound
