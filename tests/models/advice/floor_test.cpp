#include "models/advice/floor.hpp"

#include <gtest/gtest.h>

#include "tests/models/samples.hpp"

namespace warpbound {
namespace {

using enum Counter;

TEST(Floor, AStreamThatFillsDramIsAtItsFloorAndMayStop) {
  const Assessment assessment = sample::assessed(sample::healthy());
  EXPECT_NEAR(assessment.floor_us.value(), sample::kTimeUs, 30);
  EXPECT_TRUE(assessment.stop);
}

TEST(Floor, BytesBeyondTheBuffersSizeAreNotDistinct) {
  Observation launch = sample::healthy();
  launch.buffers = {{.argument = 1, .bytes = 2'000'000'000}};
  const Assessment assessment = sample::assessed(launch);
  EXPECT_NEAR(assessment.floor_us.value(), sample::kTimeUs * 2 / 3, 30);
  EXPECT_FALSE(assessment.stop);
}

TEST(Floor, AFullL2IsNoReasonToStop) {
  const Assessment assessment = sample::assessed(sample::saturating(l2_tag_busy));
  EXPECT_LT(assessment.headroom.value(), 1.1);
  EXPECT_LT(assessment.floor_us.value(), sample::kTimeUs / 2);
  EXPECT_FALSE(assessment.stop);
}

TEST(Floor, IntegerInstructionsCountOnlyWhereThereIsNoOtherArithmetic) {
  Observation launch = sample::saturating(alu_busy);
  launch.counters[fma_busy] = 0.4;
  EXPECT_NEAR(sample::assessed(launch).floor_us.value(), 400, 10);
  launch.counters[fma_heavy_busy] = 0.8;  // all of it multiplies integers
  EXPECT_NEAR(sample::assessed(launch).floor_us.value(), 960, 10);
}

TEST(Floor, ItIsUnknownWhereThePipesAreUnlessDramIsFull) {
  Observation launch = sample::stalled_on(stall_dependency);
  launch.counters[fma_busy].reset();
  EXPECT_FALSE(sample::assessed(launch).floor_us);
  launch = sample::healthy();
  launch.counters[fma_busy].reset();
  EXPECT_TRUE(sample::assessed(launch).floor_us);
}

}  // namespace
}  // namespace warpbound
