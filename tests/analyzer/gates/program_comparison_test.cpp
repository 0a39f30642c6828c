#include "analyzer/gates/program_comparison.hpp"

#include <gtest/gtest.h>

#include "analyzer/gates/gate.hpp"
#include "analyzer/gates/pairing.hpp"
#include "models/base/strings.hpp"

namespace warpbound {
namespace {

// A loop of two kernels, each in a range of its own.
struct Loop {
  int products = 100;
  int sums = 100;
  double product_us = 1000;
  double sum_us = 100;
  double gaps_us = 20'000;
  double start_up_us = 0;

  [[nodiscard]] Report report() const {
    Report report{.devices = {{.name = "h100"}}, .runs = {{.command = "profile"}}};
    ProgramSummary program{.idle_time_us = gaps_us + start_up_us, .gaps = GapsByKind{}};
    const auto launch = [&](const std::string& name, const std::string& range, int count, double time_us) {
      const Scope scope{range, count * time_us};
      report.add({Naming{.name = name}, Configuration{.arch = "sm_90"},
                  Performance{.time_us = time_us,
                              .timing = {.launch_count = count, .spread = 0.02, .total_us = scope.total_us}},
                  Details{.scopes = {scope}}},
                 0);
      program.launch_count += count;
      program.kernel_time_us += scope.total_us;
      program.scopes.push_back(scope);
    };
    launch("product", "forward", products, product_us);
    launch("sum", "loss", sums, sum_us);
    program.span_us = program.kernel_time_us + *program.idle_time_us;
    (*program.gaps)[GapKind::eager_launch] = {program.launch_count, gaps_us};
    (*program.gaps)[GapKind::long_wait] = {1, start_up_us};
    report.runs[0].program = program;
    return report;
  }
};

// What the gate says of the program as a whole.
std::string rulings(const Report& baseline, Report report, const Policy& policy = {}) {
  apply_policy(report, policy, &baseline,
               [](const KernelReport& kernel) { return std::vector{kernel.observation.name}; });
  std::vector<std::string> said;
  for (const Violation& violation : report.gate->violations) {
    if (violation.kernel) continue;
    const auto& part = violation.program;
    said.push_back(
        concat(name_of(violation.ruling), " ", part ? part->scope.value_or(name_of(part->figure)) : "input"));
  }
  return join(said, ", ");
}

std::string rulings(const Loop& before, const Loop& after, const Policy& policy = {}) {
  return rulings(before.report(), after.report(), policy);
}

Policy allowing(const std::string& pattern, double slowdown) {
  Policy policy{.entries = {{.selector = {{pattern}}}}};
  policy.entries[0].limits[Rule::max_slowdown] = Limit{slowdown};
  return policy;
}

Policy exempting(const std::string& pattern) { return {.exemptions = {{.selector = {{pattern}}, .reason = "known"}}}; }

TEST(ProgramGate, PassesAReportAgainstItselfEvenWithNoAllowance) {
  const Loop loop{.start_up_us = 1e6};
  EXPECT_EQ(rulings(loop, loop, allowing("program:*", 0)), "");
  EXPECT_TRUE(compare_programs(loop.report(), loop.report()).empty());
}

TEST(ProgramGate, FailsMoreLaunchesOfKernelsThatAreAsFast) {
  EXPECT_EQ(rulings(Loop{}, {.products = 102}), "");
  EXPECT_EQ(rulings(Loop{}, {.products = 110}), "failed kernel_time, failed forward");
}

TEST(ProgramGate, FailsASlowerRangeUnlessItIsTiny) {
  EXPECT_EQ(rulings(Loop{}, {.products = 95, .sums = 150}), "failed loss");
  EXPECT_EQ(rulings(Loop{.sums = 2}, {.sums = 6}), "");
}

TEST(ProgramGate, FailsMoreIdlingBeyondTheHostsNoise) {
  EXPECT_EQ(rulings(Loop{}, {.gaps_us = 26'000}), "");
  EXPECT_EQ(rulings(Loop{}, {.gaps_us = 40'000}), "failed idle_time");
  EXPECT_EQ(rulings(Loop{}, {.start_up_us = 500'000}), "failed idle_time");
}

TEST(ProgramGate, StartUpNeitherFailsByChanceNorHidesGaps) {
  EXPECT_EQ(rulings(Loop{.start_up_us = 2e6}, {.start_up_us = 2.8e6}), "");
  EXPECT_EQ(rulings(Loop{.start_up_us = 2e6}, {.gaps_us = 40'000, .start_up_us = 1.9e6}), "failed launch_gaps");
}

TEST(ProgramGate, FasterKernelsMayWaitLongerForTheHost) {
  const Loop faster{.product_us = 500, .gaps_us = 70'000};
  EXPECT_EQ(rulings(Loop{}, faster), "");
  EXPECT_EQ(compare_programs(Loop{}.report(), faster.report()).at(1).kind, ChangeKind::changed);
}

TEST(ProgramGate, WhatAKernelIsGrantedHoldsInTheSums) {
  const Loop slower{.product_us = 1300};
  EXPECT_EQ(rulings(Loop{}, slower, allowing("product", 0.5)), "");
  EXPECT_EQ(rulings(Loop{}, slower, exempting("product")), "exempt kernel_time, exempt forward");
  EXPECT_EQ(rulings(Loop{}, {.sums = 200}, allowing("product", 0.5)), "failed kernel_time, failed loss");
  EXPECT_EQ(rulings(Loop{}, {.sums = 200}, exempting("product")), "failed kernel_time, failed loss");
}

TEST(ProgramGate, APolicyMayNameATime) {
  const Loop idler{.gaps_us = 40'000};
  EXPECT_EQ(rulings(Loop{}, idler, exempting("program:idle_time")), "exempt idle_time");
  EXPECT_EQ(rulings(Loop{}, idler, exempting("*")), "exempt idle_time");
  EXPECT_EQ(rulings(Loop{}, idler, exempting("*time")), "failed idle_time");
  EXPECT_EQ(rulings(Loop{}, {.sums = 120}, allowing("range:lo*", 0.3)), "");
  EXPECT_EQ(rulings(Loop{}, Loop{}, allowing("range:typo", 0.3)), "undecided input");
}

TEST(ProgramGate, LeavesUndecidedWhatItCannotCompare) {
  const Report usual = Loop{}.report();
  Report other = usual;
  other.devices[0].name = "h200";
  EXPECT_EQ(rulings(other, usual), "undecided kernel_time");
  other = usual;
  other.runs[0].program->complete = false;
  EXPECT_EQ(rulings(other, usual), "undecided kernel_time");
  EXPECT_EQ(rulings(usual, other), "undecided kernel_time");
  other = usual;
  other.runs[0].program->idle_time_us.reset();
  EXPECT_EQ(rulings(usual, other), "undecided idle_time");
  other.runs[0].program.reset();
  EXPECT_EQ(rulings(usual, other), "undecided input");
  EXPECT_EQ(rulings(other, usual), "");
}

TEST(ProgramComparison, PairsRowsOfOneConfigurationByTheirWork) {
  Report baseline = Loop{}.report();
  baseline.kernels[1].observation.name = "product";
  Report report = baseline;
  std::swap(report.kernels[0], report.kernels[1]);
  EXPECT_EQ(pair_kernels(baseline, report).at(0), &baseline.kernels[1]);
}

TEST(ProgramComparison, PairsRunsByRankOrElseInOrder) {
  const auto partners = [](const std::vector<std::optional<int>>& before,
                           const std::vector<std::optional<int>>& after) {
    Report baseline;
    Report report;
    for (const auto rank : before) baseline.runs.push_back({.rank = rank, .program = ProgramSummary{}});
    for (const auto rank : after) report.runs.push_back({.rank = rank, .program = ProgramSummary{}});
    std::vector<int> found;
    for (const RunPair& pair : pair_runs(baseline, report)) found.push_back(pair.before.value_or(-1));
    return found;
  };
  EXPECT_EQ(partners({0, 1}, {1, 0}), (std::vector{1, 0}));
  EXPECT_EQ(partners({std::nullopt, std::nullopt}, {1, 0}), (std::vector{0, 1}));
  EXPECT_EQ(partners({0, 1}, {2, 0}), (std::vector{-1, 0, 1}));
}

}  // namespace
}  // namespace warpbound
