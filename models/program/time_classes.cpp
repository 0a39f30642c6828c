#include "models/program/time_classes.hpp"

#include <algorithm>
#include <cmath>

namespace warpbound {
namespace {

constexpr double kBinsPerDoubling = 12;
// Caches and clocks move a kernel's time by less than this, and a launch's own jitter is a few microseconds.
constexpr double kLeastRatio = 1.25;
constexpr double kLeastDifferenceUs = 5;
// Fewer launches are strays, such as a cold first one, unless they hold a good part of the time.
constexpr std::int64_t kFewestLaunches = 3;
constexpr double kLeastPart = 0.05;
constexpr double kRatioOfAStray = 3;
// Two peaks are separate classes only if the valley between them is at most this share of the lower peak.
constexpr double kShallowestValley = 0.2;
constexpr std::size_t kMostClasses = 8;

double time_of(int bin) { return std::exp2((bin + 0.5) / kBinsPerDoubling); }

struct Hill {
  int first = 0;
  int peak = 0;
  std::int64_t height = 0;
  std::int64_t launches = 0;
  double total_us = 0;
  std::int64_t valley = 0;  // the lowest count between it and the hill before
};

std::vector<Hill> hills_of(const std::map<int, std::int64_t>& launches) {
  std::vector<Hill> hills;
  int last_bin = 0;
  std::int64_t last_count = 0;
  for (const auto& [bin, count] : launches) {
    const bool follows_gap = hills.empty() || bin > last_bin + 1;
    if (follows_gap || (count > last_count && last_bin > hills.back().peak))
      hills.push_back({.first = bin, .valley = follows_gap ? 0 : last_count});
    Hill& hill = hills.back();
    if (count > hill.height) hill.peak = bin;
    hill.height = std::max(hill.height, count);
    hill.launches += count;
    hill.total_us += static_cast<double>(count) * time_of(bin);
    last_bin = bin;
    last_count = count;
  }
  return hills;
}

bool stand_apart(const Hill& low, const Hill& high, const Hill& all) {
  const double ratio = time_of(high.peak) / time_of(low.peak);
  const auto counts = [&](const Hill& hill) {
    const bool is_common = static_cast<double>(hill.launches) >= kLeastPart * static_cast<double>(all.launches);
    const bool is_long = hill.total_us >= kLeastPart * all.total_us;
    return hill.launches >= kFewestLaunches
               ? is_common || is_long
               : ratio >= kRatioOfAStray && is_long && time_of(high.peak) > 10 * kLeastDifferenceUs;
  };
  return ratio >= kLeastRatio && time_of(high.peak) - time_of(low.peak) >= kLeastDifferenceUs && counts(low) &&
         counts(high) &&
         static_cast<double>(high.valley) <= kShallowestValley * static_cast<double>(std::min(low.height, high.height));
}

}  // namespace

int time_bin_of(double time_us) {
  constexpr double shortest_us = 0.5;
  return static_cast<int>(std::floor(kBinsPerDoubling * std::log2(std::max(time_us, shortest_us))));
}

std::vector<int> class_starts(const std::map<int, std::int64_t>& launches) {
  std::vector<Hill> hills = hills_of(launches);
  Hill all;
  for (const Hill& hill : hills) {
    all.launches += hill.launches;
    all.total_us += hill.total_us;
  }
  // The nearest two that do not stand apart are joined first, so that a stray goes to its nearer neighbour.
  for (;;) {
    std::size_t nearest = 0;
    const auto distance = [&](std::size_t high) { return hills[high].peak - hills[high - 1].peak; };
    for (std::size_t high = 1; high < hills.size(); ++high) {
      const bool may_join = hills.size() > kMostClasses || !stand_apart(hills[high - 1], hills[high], all);
      if (may_join && (nearest == 0 || distance(high) < distance(nearest))) nearest = high;
    }
    if (nearest == 0) break;
    Hill& low = hills[nearest - 1];
    const Hill& high = hills[nearest];
    // A valley that now lies between the joined peak and a neighbour's still parts them.
    if (high.height > low.height) {
      low.valley = std::min(low.valley, high.valley);
      low.peak = high.peak;
    } else if (nearest + 1 < hills.size()) {
      hills[nearest + 1].valley = std::min(hills[nearest + 1].valley, high.valley);
    }
    low.height = std::max(low.height, high.height);
    low.launches += high.launches;
    low.total_us += high.total_us;
    hills.erase(hills.begin() + static_cast<std::ptrdiff_t>(nearest));
  }
  std::vector<int> starts;
  for (const Hill& hill : hills) starts.push_back(hill.first);
  return starts;
}

}  // namespace warpbound
