#include "models/advice/tile_plan.hpp"

#include <gtest/gtest.h>

#include "tests/models/samples.hpp"

namespace warpbound {
namespace {

using enum Counter;

// A product of 16-bit tiles with a depth of 64, as Triton would compile it. A round takes 4,096 FLOPs a cycle.
class Product {
 public:
  Product(int rows, int columns, int warps, int stages, int depth = 64)
      : launch_(launch_of(rows, columns, warps, stages, depth)), workload_(sample::workload_of(launch_)) {
    estimate_.counted_busy_us[Unit::tensor] =
        kRounds * 2 * rows * columns * depth / 4096 / workload_.device.sms / workload_.device.clock_mhz;
  }

  Product& with_rounds(double rounds) {
    workload_.blocks = std::llround(kRounds / rounds);
    return *this;
  }

  Product& with_one_column_of_tiles() {
    launch_.tiling.value().grid_axes = 2;
    return *this;
  }

  [[nodiscard]] TilePlan plan() const { return TilePlan::of({workload_, estimate_, {}}).value(); }

 private:
  static constexpr double kRounds = 1e7;

  static Observation launch_of(int rows, int columns, int warps, int stages, int depth) {
    Observation launch = sample::launched();
    const int stage_bytes = (rows + columns) * depth * 2;
    launch.launch.block = Dim3{std::int64_t{warps} * kWarpSize, 1, 1};
    launch.launch.dynamic_shared_bytes = stages * stage_bytes;
    launch.resources.registers = std::min(255, 40 + rows * columns / warps / kWarpSize);
    launch.tiling = {stages, {rows, columns}, 1, depth, 2};
    launch.counters[l2_bytes_read] = kRounds * stage_bytes;
    return launch;
  }

  Observation launch_;
  Workload workload_;
  Estimate estimate_;
};

TEST(TilePlan, StagesCoverTheLatencyAsFarAsSharedMemoryAllows) {
  EXPECT_EQ(Product(128, 256, 8, 1).plan().with_more_stages().value().change(), Suggestion{.num_stages = 4});
  EXPECT_FALSE(Product(128, 256, 8, 4).plan().with_more_stages());
  EXPECT_FALSE(Product(128, 256, 8, 2, 128).plan().with_more_stages());
}

TEST(TilePlan, ALargerTileGetsTheWarpsAndTheDepthThatItNeeds) {
  const Suggestion change = Product(64, 64, 4, 4, 32).plan().grown(8).value().change();
  EXPECT_EQ(change, (Suggestion{.tile = {{128, 256}}, .tile_depth = 64, .num_warps = 8}));
}

TEST(TilePlan, ASquareTileThatHasAllTheColumnsGrowsByRows) {
  EXPECT_EQ(Product(128, 128, 8, 3).with_one_column_of_tiles().plan().grown(2).value().change().tile,
            (std::vector{256, 128}));
}

TEST(TilePlan, NoTileTakesMoreThanHalfOfTheRegisters) {
  EXPECT_TRUE(Product(128, 128, 4, 3).plan().grown(2));
  EXPECT_FALSE(Product(128, 128, 4, 3).plan().grown(4));
}

TEST(TilePlan, SpillsAreCuredByMoreWarpsOrElseASmallerTile) {
  const Product few_warps(128, 256, 4, 4);
  EXPECT_TRUE(few_warps.plan().overflows_registers());
  EXPECT_EQ(few_warps.plan().without_spills().value().change(), Suggestion{.num_warps = 8});
  EXPECT_EQ(Product(256, 256, 8, 3).plan().without_spills().value().change().tile, (std::vector{128, 256}));
}

TEST(TilePlan, StagesThatAreNeededAreNotGivenUpForOccupancy) {
  EXPECT_FALSE(Product(128, 128, 4, 3).plan().with_room_for(3));
  EXPECT_EQ(Product(128, 128, 4, 10, 32).plan().with_room_for(2).value().change(), Suggestion{.num_stages = 7});
}

TEST(TilePlan, AShortLoopKeepsItsSecondBlockRatherThanMoreStages) {
  EXPECT_TRUE(Product(128, 128, 8, 3).with_rounds(64).plan().with_more_stages());
  EXPECT_FALSE(Product(128, 128, 8, 3).with_rounds(12).plan().with_more_stages());
}

}  // namespace
}  // namespace warpbound
