#include <gtest/gtest.h>

#include "models/summaries/program_findings.hpp"
#include "tests/models/samples.hpp"

namespace warpbound {
namespace {

TEST(ProgramFindings, AKernelsGainCountsByItsShareOfTheTime) {
  Report report = sample::report_of({sample::healthy(), sample::healthy()});
  for (KernelReport& kernel : report.kernels) kernel.observation.timing.total_us = 500;
  report.kernels[1].assessment.bottleneck = {.verdict = Verdict::latency, .basis = Basis::timing};
  report.kernels[1].assessment.findings = {{.id = "tail_wave", .speedup = 2}};
  report.runs[0].program = {.launch_count = 2, .kernel_time_us = 1000};
  summarize_programs(report);
  const ProgramSummary& program = *report.runs[0].program;
  EXPECT_EQ(program.time_shares[Verdict::latency], 0.5);
  EXPECT_EQ(program.counted_share, 0.5);
  EXPECT_DOUBLE_EQ(program.findings.at(0).speedup.value(), 1000.0 / 750);
}

}  // namespace
}  // namespace warpbound
