#include "models/summaries/joined_ranks.hpp"

#include <gtest/gtest.h>

#include "models/summaries/equal_kernels.hpp"

namespace warpbound {
namespace {

struct RankKernel {
  std::int64_t blocks = 1;
  double total_us = 100;
  Verdict verdict = Verdict::unknown;
  int registers = 32;
};

Report report_of_ranks(const std::vector<std::vector<RankKernel>>& ranks) {
  Report report;
  for (const std::vector<RankKernel>& kernels : ranks) {
    report.runs.push_back({.rank = static_cast<int>(report.runs.size()), .program = ProgramSummary{}});
    for (const RankKernel& kernel : kernels) {
      report.add(
          {Naming{.name = "k"},
           Configuration{.resources = {.registers = kernel.registers}, .launch = {.grid = Dim3{kernel.blocks, 1, 1}}},
           Performance{.timing = {.launch_count = 1, .total_us = kernel.total_us}}},
          std::nullopt);
      report.kernels.back().assessment.bottleneck.verdict = kernel.verdict;
      report.runs.back().program->kernel_time_us += kernel.total_us;
    }
  }
  return report;
}

using KernelGroups = std::vector<std::vector<int>>;

TEST(EqualKernels, AnUnusualShapeJoinsTheNearestThatItsRankLacks) {
  const Report report = report_of_ranks({{{10}, {1000}}, {{1000}, {10}}, {{900}}});
  EXPECT_EQ(equal_kernels(report, {0, 1, 2}), (KernelGroups{{0, 3}, {1, 2, 4}}));
}

TEST(EqualKernels, RanksThatShareNoShapeStillJoin) {
  const Report report = report_of_ranks({{{10}, {1000}}, {{11}, {1100}}, {{12}, {1200}}});
  EXPECT_EQ(equal_kernels(report, {0, 1, 2}), (KernelGroups{{0, 2, 4}, {1, 3, 5}}));
}

TEST(EqualKernels, NamesakesOfOtherCodeAndRepeatsWithinARankStayApart) {
  const Report report = report_of_ranks({{{}, {}, {.registers = 64}}, {{.registers = 64}, {}}});
  EXPECT_EQ(equal_kernels(report, {0, 1}), (KernelGroups{{0, 4}, {1}, {2, 3}}));
}

TEST(JoinedRanks, TimesAreSummedAndTheVerdictIsTheCommonestKnownOne) {
  const auto joined = join_ranks(report_of_ranks({{{1, 100, Verdict::compute}},
                                                  {{1, 101, Verdict::compute}},
                                                  {{1, 102}},
                                                  {{1, 103}},
                                                  {{1, 300, Verdict::latency}}}));
  ASSERT_TRUE(joined);
  ASSERT_EQ(joined->report.kernels.size(), 1U);
  EXPECT_EQ(joined->report.kernels[0].observation.timing.total_us, 706);
  EXPECT_EQ(joined->report.kernels[0].assessment.bottleneck.verdict, Verdict::compute);
  EXPECT_EQ(joined->job.kernels[0].typical_run, 1);
  EXPECT_EQ(joined->job.kernels[0].other_verdicts, 1);
  ASSERT_EQ(joined->job.stragglers.size(), 1U);
  EXPECT_EQ(joined->job.stragglers[0].excess_us, 198);
}

TEST(JoinedRanks, OtherRunsFollowWithTheirIndicesRenumbered) {
  Report report = report_of_ranks({{{}}, {{}}});
  report.runs.push_back({.sweep = SweepSummary{.best = 2}});
  report.add({Naming{.name = "point"}}, std::nullopt);
  const auto joined = join_ranks(report);
  ASSERT_TRUE(joined);
  EXPECT_EQ(joined->kernel_of, (std::vector{0, 0, 1}));
  EXPECT_EQ(joined->report.runs.at(1).sweep->best, 1);
  EXPECT_EQ(joined->report.kernels.at(1).run, 1);
}

TEST(Outliers, AWideButEvenSpreadHasNone) {
  std::vector<TimeInRun> times;
  for (int run = 0; run < 100; ++run) times.push_back({100 + 0.3 * run, run});
  EXPECT_TRUE(outliers_of(times).empty());
  times.push_back({200, 100});
  EXPECT_EQ(outliers_of(times), (std::vector<TimeInRun>{{200, 100}}));
}

TEST(Outliers, TheSlowerOfTwoIsOneBeyondWhatClocksExplain) {
  EXPECT_TRUE(outliers_of({{100, 0}, {104, 1}}).empty());
  EXPECT_EQ(outliers_of({{100, 0}, {110, 1}}).size(), 1U);
}

}  // namespace
}  // namespace warpbound
