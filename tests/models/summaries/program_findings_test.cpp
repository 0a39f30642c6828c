#include "models/summaries/program_findings.hpp"

#include <gtest/gtest.h>

#include "models/base/strings.hpp"
#include "tests/models/samples.hpp"

namespace warpbound {
namespace {

// 1,000 tiny launches that take 5 ms together.
ProgramSummary summarized_with(std::initializer_list<std::pair<GapKind, Gaps>> measured) {
  ProgramSummary program{.launch_count = 1000, .kernel_time_us = 5000, .idle_time_us = 0, .tiny_launch_count = 1000};
  for (const auto& [kind, gaps] : measured) {
    if (!program.gaps) program.gaps = GapsByKind{};
    (*program.gaps)[kind] = gaps;
    *program.idle_time_us += gaps.time_us;
  }
  program.span_us = program.kernel_time_us + *program.idle_time_us;
  Report report{.runs = {{.program = program}}};
  summarize_programs(report);
  return *report.runs[0].program;
}

TEST(ProgramFindings, AKernelsGainCountsByItsShareOfTheTime) {
  Report report = sample::report_of({sample::healthy(), sample::healthy()});
  for (KernelReport& kernel : report.kernels) kernel.observation.timing.total_us = 500;
  report.kernels[1].assessment.bottleneck = {.verdict = Verdict::latency, .basis = Basis::timing};
  report.kernels[1].assessment.findings = {{.id = FindingId::tail_wave, .speedup = 2}};
  report.runs[0].program = {.launch_count = 2, .kernel_time_us = 1000};
  summarize_programs(report);
  const ProgramSummary& program = *report.runs[0].program;
  EXPECT_EQ(program.time_shares[Verdict::latency], 0.5);
  EXPECT_EQ(program.counted_share, 0.5);
  EXPECT_DOUBLE_EQ(program.findings.at(0).speedup.value(), 1000.0 / 750);
}

TEST(ProgramFindings, AGraphGainsTheMeasuredGapsButForWhatItLeaves) {
  const auto findings =
      summarized_with({{GapKind::eager_launch, {1000, 19'000}}, {GapKind::long_wait, {3, 2e6}}}).findings;
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_TRUE(contains(findings[0].message, "CUDA graph"));
  EXPECT_EQ(findings[0].speedup, 4);
}

TEST(ProgramFindings, NoGraphForLaunchesThatAreQueuedOrForLongWaits) {
  EXPECT_TRUE(
      summarized_with({{GapKind::eager_launch, {1000, 1000}}, {GapKind::long_wait, {3, 2e6}}}).findings.empty());
}

TEST(ProgramFindings, AGraphIsAdvisedToFuseOnlyItsTinyNodes) {
  const auto findings =
      summarized_with({{GapKind::warm_up, {100, 9000}}, {GapKind::tiny_graph_node, {900, 1250}}}).findings;
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(findings[0].id, FindingId::tiny_graph_nodes);
  EXPECT_EQ(findings[0].speedup, 1.25);
  EXPECT_TRUE(
      summarized_with({{GapKind::graph_node, {900, 1250}}, {GapKind::graph_launch, {9, 900}}}).findings.empty());
}

TEST(ProgramFindings, NothingIsPromisedWhereGapsWereNotMeasured) {
  const auto findings = summarized_with({}).findings;
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_FALSE(findings[0].speedup);
}

TEST(ProgramFindings, AProvenVerdictIsCountedOnlyIfItHasCounters) {
  Report report{.runs = {{.program = ProgramSummary{.kernel_time_us = 100}}}};
  for (const double total_us : {75, 25}) {
    report.add({{}, {}, Performance{.timing = {.total_us = total_us}}}, {});
    report.kernels.back().assessment.bottleneck = {.verdict = Verdict::latency, .basis = Basis::experiment};
  }
  report.kernels[0].observation.counters[Counter::instructions] = 1;
  summarize_programs(report);
  EXPECT_EQ(report.runs[0].program->counted_share, 0.75);
}

}  // namespace
}  // namespace warpbound
