#include <gtest/gtest.h>

#include "models/summaries/sweep_summary.hpp"
#include "tests/models/samples.hpp"

namespace warpbound {
namespace {

TEST(SweepSummaries, TheBestIsTheFastestCorrectPointAndNoiseMakesTies) {
  std::vector<Observation> points;
  for (const double time_us : {50, 104, 100, 120})
    points.push_back({{}, {}, Performance{.time_us = time_us, .timing = {.spread = 0.05}}});
  points[0].matches_reference = false;
  const SweepSummary summary = summarize_sweep(sample::unassessed_report(points));
  EXPECT_EQ(summary.best, 2);
  EXPECT_EQ(summary.ties, std::vector{1});
  EXPECT_FALSE(summarize_sweep(sample::unassessed_report({points[0]})).best);
}

}  // namespace
}  // namespace warpbound
