#include <gtest/gtest.h>

#include <cmath>

#include "models/queueing/caches.hpp"
#include "models/queueing/solver.hpp"
#include "tests/models/samples.hpp"

namespace warpbound {
namespace {

// 1 if a unit that is a little slower makes the launch that much slower, 0 if it costs nothing.
double sensitivity(const Demand& demand, const Ceilings& device, int blocks_per_sm, Unit unit) {
  constexpr double step = 1.02;
  Demand slower = demand;
  slower.scale_unit(unit, step);
  return std::log(predicted_time_us(slower, device, blocks_per_sm) / predicted_time_us(demand, device, blocks_per_sm)) /
         std::log(step);
}

class Solver : public testing::Test {
 protected:
  [[nodiscard]] double time_us(int blocks_per_sm = 8) const {
    return predicted_time_us(demand, device, blocks_per_sm) - kLaunchOverheadUs;
  }

  Ceilings device = ceilings_of(sample::gpu());
  Demand demand{.block_us = 10, .memory_wait = 0.8, .blocks = 10 * sample::kWave, .warps_per_block = 8};
};

TEST_F(Solver, WithoutQueuesEachWaveTakesOneLifetime) {
  EXPECT_NEAR(time_us(), 100, 0.01);
  EXPECT_NEAR(time_us(4), 200, 0.01);
  ++demand.blocks;
  EXPECT_NEAR(time_us(), 110, 0.01);
}

TEST_F(Solver, ASaturatedUnitSetsTheTime) {
  for (const Unit unit : all_of<Unit>()) {
    demand.busy_us = {};
    demand.busy_us[unit] = 10'000;
    EXPECT_NEAR(time_us() / 10'000, 1, 0.03) << name_of(unit);
    EXPECT_NEAR(sensitivity(demand, device, 8, unit), 1, 0.05) << name_of(unit);
  }
}

TEST_F(Solver, AUnitWithRoomHardlyMatters) {
  demand.busy_us[Unit::dram] = 5;
  EXPECT_LT(sensitivity(demand, device, 8, Unit::dram), 0.05);
}

TEST_F(Solver, AtTheKneeQueueingAddsTimeAndMoreSoWithBarriers) {
  demand.busy_us[Unit::l1_shared] = 100;
  const double free_us = time_us();
  EXPECT_GT(free_us, 101);
  demand.synchronized = true;
  EXPECT_GT(time_us(), free_us);
}

TEST_F(Solver, OneBlockUsesOneSmButAllOfDram) {
  demand = {.block_us = 1, .blocks = 1};
  demand.busy_us[Unit::dram] = 50;
  EXPECT_NEAR(time_us(), 50, 0.1);
  demand.busy_us[Unit::fp32] = 50;
  EXPECT_NEAR(time_us(), 50 * sample::kSms, 1);
}

TEST_F(Solver, ClustersThatLeavePlacesEmptyTakeMoreWaves) {
  demand.clustering = {.blocks = 4, .share_of_places = 0.5};
  EXPECT_NEAR(time_us(), 200, 0.01);
}

TEST_F(Solver, DataThatBlocksRereadFitInCacheWhenFewerAreResident) {
  demand.block_us = 1;
  demand.busy_us[Unit::dram] = 300;
  demand.reuse = reuse_at({.block_bytes = 60e3, .rereads = 2}, device, 8);
  EXPECT_NEAR(time_us(), 300, 10);
  EXPECT_NEAR(time_us(2), 105, 15);
}

TEST_F(Solver, MoreSlicesOfL2DoNotHelpAtomicsOnOneAddress) {
  demand.hot_slice_us = 1000;
  Ceilings wider = device;
  wider.l2_gb_per_s *= 2;
  EXPECT_NEAR(predicted_time_us(moved(demand, device, wider).value(), wider, 8), time_us(), 5);
  EXPECT_GE(time_us(), 1000);
}

TEST_F(Solver, ReconcilingMeetsTheMeasurementByWhatIsUncertain) {
  demand.busy_us[Unit::fp32] = 20;
  const Demand fitted = reconciled(demand, device, 8, 150, 0.2);
  EXPECT_NEAR(predicted_time_us(fitted, device, 8), 150, 0.5);
  EXPECT_GT(fitted.block_us, 14);
  EXPECT_NEAR(fitted.busy_us[Unit::fp32], 20, 0.5);
}

}  // namespace
}  // namespace warpbound
