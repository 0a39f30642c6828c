#include <gtest/gtest.h>

#include "analyzer/gates/gate.hpp"
#include "tests/models/samples.hpp"

namespace warpbound {
namespace {

class Gates : public testing::Test {
 protected:
  void limit(Rule rule, double amount, const Selector& selector = {}) {
    policy.entries.push_back({selector});
    policy.entries.back().limits[rule] = Limit{amount};
  }
  Gate applied(const Report* baseline = nullptr) {
    apply_policy(report, policy, baseline,
                 [](const KernelReport& kernel) { return std::vector{kernel.observation.name}; });
    return *report.gate;
  }

  Report report = sample::report_of({sample::built("copy", 32), sample::built("gemm_big", 128)});
  Policy policy;
};

TEST_F(Gates, AnEntryForSomeKernelsOverridesALaterOneForAll) {
  limit(Rule::max_registers, 128, {.kernels = {"gemm*"}});
  limit(Rule::max_registers, 16);
  const Gate gate = applied();
  EXPECT_FALSE(gate.passed);
  ASSERT_EQ(gate.violations.size(), 1U);
  EXPECT_EQ(gate.violations[0].kernel, 0);
}

TEST_F(Gates, AnExemptionCoversOnlyItsRulesAndStaysVisible) {
  limit(Rule::max_registers, 64);
  policy.exemptions = {{{.kernels = {"gemm_big"}}, {Rule::max_registers}, "tiles"}};
  EXPECT_TRUE(applied().passed);
  EXPECT_EQ(applied().violations.at(0).reason, "tiles");
  limit(Rule::min_occupancy, 0.5);
  EXPECT_FALSE(applied().passed);
}

TEST_F(Gates, WhatCannotBeCheckedDoesNotPass) {
  for (const auto& [rule, pattern] :
       {std::pair{Rule::max_registers, "misspelt"}, {Rule::max_slowdown, "*"}, {Rule::min_share_of_peak, "*"}}) {
    policy = {};
    limit(rule, 1, {.kernels = {pattern}});
    EXPECT_FALSE(applied().passed);
    EXPECT_EQ(applied().violations.at(0).ruling, Ruling::undecided);
  }
  policy = {};
  report.kernels.clear();
  EXPECT_FALSE(applied().passed);
}

TEST_F(Gates, APartlyReadKernelPassesOnlyIfEveryRuleIsExempt) {
  limit(Rule::max_registers, 128);
  report.kernels[0].observation.unread = "Its line is cut.";
  policy.exemptions = {{{.kernels = {"copy"}}, {Rule::max_registers}, "known"}};
  EXPECT_EQ(applied().violations.at(0).ruling, Ruling::undecided);
  policy.exemptions[0].rules.clear();
  EXPECT_TRUE(applied().passed);
  EXPECT_EQ(applied().violations.at(0).message, "Its line is cut.");
}

TEST_F(Gates, ABaselineAloneForbidsLosingBlocksAndMustShareAKernel) {
  const Report leaner = sample::report_of({sample::built("gemm_big", 64)});
  EXPECT_EQ(applied(&leaner).violations.at(0).rule, Rule::max_lost_blocks);
  const Report unrelated = sample::report_of({sample::built("other")});
  EXPECT_FALSE(applied(&unrelated).passed);
}

}  // namespace
}  // namespace warpbound
