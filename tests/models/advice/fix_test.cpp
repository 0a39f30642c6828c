#include <gtest/gtest.h>

#include "models/advice/gains.hpp"
#include "tests/models/samples.hpp"

namespace warpbound {
namespace {

TEST(Fixes, ShorteningOneWaitLeavesTheOthersAsLong) {
  Demand demand{.block_us = 10, .memory_wait = 0.8, .turnaround = 0.1};
  scale_memory_wait(demand, 0.5);
  EXPECT_DOUBLE_EQ(demand.block_us, 6);
  EXPECT_DOUBLE_EQ(demand.block_us * demand.memory_wait, 4);
  EXPECT_DOUBLE_EQ(demand.block_us * demand.turnaround, 1);
}

TEST(Fixes, RegriddingKeepsTheWorkAndSavesTurnarounds) {
  Demand demand{.block_us = 10, .turnaround = 0.1, .blocks = 400};
  demand.busy_us[Unit::dram] = demand.busy_us[Unit::block_start] = 8;
  const Demand merged = regridded(demand, 100);
  EXPECT_DOUBLE_EQ(merged.block_us, 4 * 9 + 1);
  EXPECT_EQ(merged.busy_us[Unit::dram], 8);
  EXPECT_EQ(merged.busy_us[Unit::block_start], 2);
}

TEST(Fixes, TheNextLimitCapsAGainAndSamplesLocateIt) {
  Observation launch = sample::launched();
  launch.time_us = 1000;
  launch.lines = {{"k.cu", 1, 0.6, {{"barrier", 0.9}, {"memory", 0.1}}}, {"k.cu", 2, 0.4, {{"memory", 1}}}};
  const Workload workload = sample::workload_of(launch);
  Estimate estimate{.demand = demand_of_shape(workload)};
  estimate.demand.busy_us[Unit::dram] = 1000;
  estimate.demand.busy_us[Unit::fp32] = 500;
  const Assessment assessment;
  const FindingContext context{workload, estimate, assessment};
  Fix fix{estimate.demand, "memory"};
  EXPECT_FALSE(gain_of(context, fix, std::nullopt));
  fix.demand.busy_us[Unit::dram] = 10;
  const Gain gain = gain_of(context, fix, std::nullopt).value();
  EXPECT_NEAR(gain.speedup, 2, 0.1);
  EXPECT_EQ(gain.line, &launch.lines[1]);
  EXPECT_DOUBLE_EQ(gain_of(context, fix, 1000 / 1.5).value().speedup, 1.5);
}

}  // namespace
}  // namespace warpbound
