#include "analyzer/profiler/plans/experiment_log.hpp"

#include <gtest/gtest.h>

#include "models/base/strings.hpp"
#include "models/program/time_classes.hpp"

namespace warpbound {
namespace {

TEST(ExperimentSafety, OnlyAGridLargerThanTheGpuHoldsMayBeTouched) {
  const LaunchTraits plain{.name = "add", .blocks = 1057, .wave_blocks = 1056};
  const auto with = [&](auto member, auto value) {
    LaunchTraits changed = plain;
    changed.*member = value;
    return why_unsafe(changed);
  };
  EXPECT_EQ(why_unsafe(plain), std::nullopt);
  EXPECT_EQ(with(&LaunchTraits::blocks, 1056), NoExperiment::fits_at_once);
  EXPECT_EQ(with(&LaunchTraits::wave_blocks, 0), NoExperiment::fits_at_once);
  EXPECT_EQ(with(&LaunchTraits::name, "ncclDevKernel_AllReduce_Sum_f32_RING_LL"), NoExperiment::collective);
  EXPECT_EQ(with(&LaunchTraits::is_cooperative, true), NoExperiment::cooperative);
  EXPECT_EQ(with(&LaunchTraits::is_clustered, true), NoExperiment::clustered);
  EXPECT_EQ(with(&LaunchTraits::is_ordered_specially, true), NoExperiment::ordered_specially);
  EXPECT_EQ(with(&LaunchTraits::has_own_partition, true), NoExperiment::own_partition);
}

TEST(ExperimentOrder, VisitsEveryPointEquallyAndThenLeavesLaunchesAlone) {
  std::map<std::size_t, int> visits;
  for (std::int64_t number = 0; number < 1000; ++number) {
    if (const auto point = point_of_launch(number, 3)) ++visits[*point];
  }
  EXPECT_EQ(visits, (std::map<std::size_t, int>{{0, 5}, {1, 5}, {2, 5}}));
  EXPECT_EQ(point_of_launch(0, 3), std::nullopt);
}

Observation after_experiments(const std::vector<double>& as_written_us) {
  constexpr ExperimentPoint as_written{8, 132};
  ExperimentLog log;
  log.begin(1, as_written);
  for (const double time_us : as_written_us) log.add(1, 7, as_written, time_us);
  for (const double time_us : {150, 151, 900}) log.add(1, 7, {4, 132}, time_us);
  GroupRow row{.key = 1, .first_bin = time_bin_of(50), .last_bin = time_bin_of(300), .has_eager_launches = true};
  log.attach(row);
  return row.kernel.observation;
}

TEST(ExperimentLog, TakesMediansAndRefusesLaunchesThatDiffer) {
  const Observation steady = after_experiments({99, 100, 101});
  ASSERT_EQ(steady.experiments.size(), 2U);
  EXPECT_DOUBLE_EQ(steady.experiments[1].time_us, 151);

  const Observation uneven = after_experiments({60, 100, 200});
  EXPECT_TRUE(uneven.experiments.empty());
  EXPECT_TRUE(contains(uneven.notes.at(0), "differ too much"));
}

}  // namespace
}  // namespace warpbound
