#include <gtest/gtest.h>

#include "models/occupancy/launch_occupancy.hpp"
#include "tests/models/samples.hpp"

namespace warpbound {
namespace {

OccupancyFacts facts_of(const Observation& launch, std::string_view arch = "sm_90") {
  return calculate_occupancy(launch, architecture_named(arch), sample::kSms);
}

// Throws unless it is of that kind.
template <class Kind>
Kind only_obstacle(const Observation& launch, std::string_view arch = "sm_90") {
  const OccupancyFacts facts = facts_of(launch, arch);
  EXPECT_EQ(facts.occupancy.blocks_per_sm, 0);
  EXPECT_EQ(facts.obstacles.size(), 1U);
  return std::get<Kind>(facts.obstacles.at(0));
}

class Obstacles : public testing::Test {
 protected:
  Observation launch = sample::launched();
};

TEST_F(Obstacles, AnOrdinaryLaunchHasNone) {
  EXPECT_TRUE(facts_of(launch).obstacles.empty());
  EXPECT_TRUE(facts_of(launch).provisos.empty());
}

TEST_F(Obstacles, ABlockMayBeTooLargeTooDeepOrOverItsBounds) {
  launch.launch.block = Dim3{1025, 1, 1};
  EXPECT_EQ(only_obstacle<obstacle::BlockTooLarge>(launch).most_threads, 1024);
  launch.launch.block = Dim3{1, 1, 65};
  EXPECT_EQ(only_obstacle<obstacle::BlockTooDeep>(launch).most, 64);
  launch.launch.block = Dim3{16, 16, 1};
  launch.resources.max_threads = 255;
  EXPECT_EQ(only_obstacle<obstacle::OverLaunchBounds>(launch).threads, 256);
}

TEST_F(Obstacles, RegistersThatDoNotFitComeWithBothWaysOut) {
  launch.resources.registers = 300;
  EXPECT_EQ(only_obstacle<obstacle::TooManyRegisters>(launch).most, 255);
  launch.resources.registers = 128;
  launch.launch.block = Dim3{1024, 1, 1};
  const auto found = only_obstacle<obstacle::RegistersDoNotFit>(launch);
  EXPECT_EQ(found.largest_block, 512);
  EXPECT_EQ(found.most_registers, 64);
}

TEST_F(Obstacles, TooMuchSharedMemoryNamesWhereItFits) {
  launch.launch.dynamic_shared_bytes = 200 * kKiB;
  EXPECT_EQ(only_obstacle<obstacle::TooMuchShared>(launch, "sm_80").roomier_architectures.at(0), "sm_90");
  EXPECT_EQ(facts_of(launch).provisos, std::vector{Proviso::shared_opt_in});
}

TEST_F(Obstacles, BarriersAndClustersDependOnTheArchitecture) {
  launch.launch.cluster = Dim3{2, 1, 1};
  EXPECT_NO_THROW(only_obstacle<obstacle::ClusterTooLarge>(launch, "sm_80"));
  launch.resources.barriers = 25;
  EXPECT_NO_THROW(only_obstacle<obstacle::TooManyBarriers>(launch, "sm_120"));
  EXPECT_TRUE(facts_of(launch).obstacles.empty());
}

TEST_F(Obstacles, AGridMayBeTooLargeOrSplitACluster) {
  launch.launch.grid = Dim3{3, 65536, 1};
  EXPECT_EQ(only_obstacle<obstacle::GridTooLarge>(launch).axis, 1U);
  launch.launch.grid = Dim3{3, 1, 1};
  launch.launch.cluster = Dim3{2, 1, 1};
  EXPECT_EQ(only_obstacle<obstacle::GridSplitsCluster>(launch).cluster_blocks, 2);
}

TEST_F(Obstacles, NoReportedBlocksStopALaunchUnlessItRan) {
  for (const int blocks : {0, -1}) {
    launch.reported.blocks_per_sm = blocks;
    launch.timing.launch_count.reset();
    EXPECT_NO_THROW(only_obstacle<obstacle::ReportedAsNotFitting>(launch));
    launch.timing.launch_count = 1;
    EXPECT_EQ(facts_of(launch).occupancy.blocks_per_sm, 1);
  }
}

}  // namespace
}  // namespace warpbound
