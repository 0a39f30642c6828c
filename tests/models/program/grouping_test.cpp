#include "models/program/launch_groups.hpp"

#include <gtest/gtest.h>

#include <random>

namespace warpbound {
namespace {

std::vector<GroupedKernel> rows_of(const std::vector<LaunchRecord>& launches) {
  LaunchGroups groups;
  for (const LaunchRecord& launch : launches) groups.add(launch);
  ProgramSummary unused;
  std::vector<GroupedKernel> kernels;
  for (const GroupRow& row : groups.rows(unused)) kernels.push_back(row.kernel);
  return kernels;
}

// Of one configuration, with each of the times in turn and this much noise.
std::vector<LaunchRecord> launches_taking(const std::vector<double>& times_us, double noise, int rounds = 200) {
  std::minstd_rand random(1);
  std::normal_distribution<double> factor(1, noise);
  std::vector<LaunchRecord> launches;
  for (int round = 0; round < rounds; ++round) {
    for (const double time_us : times_us)
      launches.push_back({.name = "persistent", .time_us = time_us * factor(random)});
  }
  return launches;
}

TEST(Grouping, NamesakesWithOtherCodeAreOtherRows) {
  EXPECT_EQ(rows_of({{.name = "matmul", .time_us = 9, .code = 1}, {.name = "matmul", .time_us = 9, .code = 2}}).size(),
            2U);
}

TEST(Grouping, OtherWorkInOneConfigurationIsAnotherRow) {
  const auto rows = rows_of(launches_taking({100, 350}, 0.02));
  ASSERT_EQ(rows.size(), 2U);
  EXPECT_NEAR(rows[0].observation.time_us.value(), 350, 5);
  EXPECT_EQ(rows[1].observation.timing.launch_count, 200);
}

TEST(Grouping, NoiseAndAColdLaunchAreNoOtherWork) {
  EXPECT_EQ(rows_of(launches_taking({100}, 0.1)).size(), 1U);
  std::vector<LaunchRecord> launches = launches_taking({100}, 0.01);
  launches.front().time_us = 180;
  EXPECT_EQ(rows_of(launches).size(), 1U);
}

TEST(Grouping, BeingSlowedByAnotherStreamIsNoOtherWork) {
  LaunchGroups groups;
  for (std::int64_t step = 0; step < 50; ++step) {
    const std::int64_t start_ns = step * 1'000'000;
    groups.add_interval(groups.add({.name = "copy", .time_us = 100}), 0, start_ns, start_ns + 100'000);
    groups.add_interval(groups.add({.name = "copy", .time_us = 300}), 0, start_ns + 100'000, start_ns + 400'000);
  }
  ProgramSummary unused;
  EXPECT_EQ(groups.rows(unused).size(), 2U);
  // Another thread's records come later.
  for (std::int64_t start_ns = 100'000; start_ns < 50'000'000; start_ns += 1'000'000)
    groups.add_interval(groups.add({.name = "sum", .time_us = 280}), 0, start_ns, start_ns + 280'000);
  EXPECT_EQ(groups.rows(unused).at(0).kernel.observation.timing.launch_count, 100);
}

TEST(Grouping, EveryAmountOfWorkStillMakesFewRows) {
  std::vector<double> times_us(60);
  std::generate(times_us.begin(), times_us.end(), [time_us = 2.0]() mutable { return time_us *= 1.4; });
  const auto rows = rows_of(launches_taking(times_us, 0.001, 20));
  std::int64_t launches = 0;
  for (const GroupedKernel& row : rows) launches += row.observation.timing.launch_count.value();
  EXPECT_LE(rows.size(), 16U);
  EXPECT_EQ(launches, 1200);
}

TEST(Grouping, ARowKnowsItsTimeInEachRange) {
  const std::vector<std::string> forward{"step", "forward"};
  const std::vector<std::string> backward{"step", "backward"};
  const auto rows = rows_of({{.name = "add", .time_us = 10, .scopes = forward},
                             {.name = "add", .time_us = 10, .scopes = backward},
                             {.name = "add", .time_us = 10, .scopes = backward}});
  std::map<std::string, double> times_us;
  for (const Scope& scope : rows.at(0).observation.scopes) times_us[scope.name] = scope.total_us;
  EXPECT_EQ(times_us, (std::map<std::string, double>{{"step", 30}, {"backward", 20}, {"forward", 10}}));
}

}  // namespace
}  // namespace warpbound
