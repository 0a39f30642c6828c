#include "models/summaries/job.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace warpbound {

const RankTimes& ParallelJob::rank_of(int full_run) const {
  return *std::partition_point(ranks.begin(), ranks.end(), [&](const RankTimes& rank) { return rank.run < full_run; });
}

Spread spread_of(std::vector<TimeInRun> times) {
  std::sort(times.begin(), times.end());
  return {times.front().time_us, times[(times.size() - 1) / 2].time_us, times.back().time_us, times.front().run,
          times.back().run};
}

std::vector<TimeInRun> outliers_of(std::vector<TimeInRun> times) {
  // GPUs of one model differ by a few percent in their clocks alone.
  constexpr double least_excess = 0.05;
  // Six median absolute deviations are four standard deviations, which chance alone exceeds for one rank in 30,000.
  constexpr double least_deviations = 6;
  const double median_us = spread_of(times).median_us;
  std::vector<TimeInRun> deviations = times;
  for (TimeInRun& deviation : deviations) deviation.time_us = std::abs(deviation.time_us - median_us);
  const double usual_us =
      median_us + std::max(least_excess * median_us, least_deviations * spread_of(deviations).median_us);
  std::erase_if(times, [&](const TimeInRun& time) { return time.time_us <= usual_us; });
  std::sort(times.begin(), times.end(), std::greater<>());
  return times;
}

}  // namespace warpbound
