#include "models/advice/triton_shapes.hpp"

#include <gtest/gtest.h>

#include "tests/models/samples.hpp"

namespace warpbound {
namespace {

Observation program_with(const Tiling& tiling, int warps = 4) {
  Observation launch = sample::launched();
  launch.launch.block = Dim3{std::int64_t{warps} * kWarpSize, 1, 1};
  launch.tiling = tiling;
  return launch;
}

TEST(TritonShapes, WiderLoadsComeFromFewerWarpsFirstAndThenFromALargerTile) {
  Observation launch = sample::launched();
  EXPECT_EQ(with_wider_loads(sample::workload_of(launch), 8), Suggestion{.load_bytes = 16});
  launch.tiling = {.tile = {4096}, .element_bytes = 2};
  EXPECT_EQ(with_wider_loads(sample::workload_of(launch), 8), Suggestion{});  // Only alignment is missing.
  launch.tiling->tile = {256};
  EXPECT_EQ(with_wider_loads(sample::workload_of(launch), 8), (Suggestion{.tile = {{1024}}, .num_warps = 4}));
}

TEST(TritonShapes, ATileGrowsOnlyWhereThatLeavesFewerPrograms) {
  const auto change_for = [](const Tiling& tiling) {
    return with_more_for_each_block(sample::workload_of(program_with(tiling)), 4);
  };
  EXPECT_EQ(change_for({.tile = {128}, .element_bytes = 2, .grid_axes = 1}), Suggestion{.tile = {{512}}});
  EXPECT_EQ(change_for({.tile = {128}, .element_bytes = 2, .reduces = true, .grid_axes = 1}),
            Suggestion{.work_factor = 4});
  // The grid has one program along its second axis.
  EXPECT_EQ(change_for({.tile = {128}, .element_bytes = 2, .grid_axes = 2}), Suggestion{.work_factor = 4});
  EXPECT_EQ(change_for({.tile = {8, 8}, .element_bytes = 2, .grid_axes = 1}), (Suggestion{.tile = {{8, 32}}}));
  EXPECT_EQ(change_for({.tile = {1, 64}, .element_bytes = 2, .grid_axes = 1}), (Suggestion{.tile = {{4, 64}}}));
}

TEST(TritonShapes, OnlyATileWithASideUnderASectorIsWidened) {
  const auto change_for = [](std::vector<int> tile) {
    return with_whole_sectors(
        sample::workload_of(program_with({.tile = std::move(tile), .element_bytes = 2, .grid_axes = 1})));
  };
  EXPECT_EQ(change_for({1, 1024}), (Suggestion{.tile = {{64, 64}}}));
  EXPECT_EQ(change_for({16, 128}), Suggestion{});
  EXPECT_EQ(change_for({4}), Suggestion{});
  const Observation column_sum = program_with({.tile = {1, 2048}, .element_bytes = 2, .reduces = true, .grid_axes = 1});
  EXPECT_EQ(with_whole_sectors(sample::workload_of(column_sum)), (Suggestion{.tile = {{16, 512}}}));
}

TEST(TritonShapes, ASpilledTileGetsAllTheWarpsThatItNeedsOrNone) {
  const auto change_for = [](int elements) {
    return with_room_for_tile(sample::workload_of(program_with({.tile = {elements}, .element_bytes = 2}, 1)));
  };
  EXPECT_EQ(change_for(32'768), Suggestion{.num_warps = 16});
  EXPECT_EQ(change_for(131'072), Suggestion{});
}

}  // namespace
}  // namespace warpbound
