#include "analyzer/profiler/plans/watch_plan.hpp"

#include <gtest/gtest.h>

namespace warpbound {
namespace {

// Returns how many steps of 20 calls were watched as a whole.
int watched_steps(WatchPlan& plan, int steps, std::uint64_t shape, std::uint64_t growth = 0) {
  int whole = 0;
  for (int step = 0; step < steps; ++step, shape += growth) {
    bool is_whole = true;
    for (std::uint64_t call = 0; call < 20; ++call) {
      plan.add(100 * shape + call, call);
      is_whole &= plan.is_due();
    }
    whole += is_whole ? 1 : 0;
  }
  return whole;
}

TEST(WatchPlan, WatchesALoopUntilItHasComeRoundTwice) {
  WatchPlan plan;
  EXPECT_EQ(watched_steps(plan, 100, 1), 3);
  EXPECT_EQ(plan.period(), 20);
}

TEST(WatchPlan, ChangingShapesAreWatchedSeldomAndInWholeSteps) {
  WatchPlan plan;
  const int watched = watched_steps(plan, 1000, 1, 1);
  EXPECT_GE(watched, 15);
  EXPECT_LE(watched, 25);
  EXPECT_FALSE(plan.is_settled());
  EXPECT_GE(watched_steps(plan, 20, 5000), 1);
  EXPECT_TRUE(plan.is_settled() && !plan.is_due());
}

}  // namespace
}  // namespace warpbound
