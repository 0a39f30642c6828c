#include <gtest/gtest.h>

#include "models/base/strings.hpp"
#include "tests/models/samples.hpp"

namespace warpbound {
namespace {

std::string evidence_of(const Observation& launch) { return join(sample::assessed(launch).bottleneck.evidence, " "); }

TEST(Evidence, NamesTheUnitAndTellsMeasuredFromPredicted) {
  EXPECT_PRED2(contains, evidence_of(sample::saturating(Counter::fma_busy)), "the FP32 pipe runs at 96%");
  EXPECT_PRED2(contains, evidence_of(sample::described(64)), "DRAM would run at");
}

TEST(Evidence, AsksOnlyForWhatIsMissingAndCanBeGiven) {
  Observation launch = sample::launched();
  launch.declared = {.bytes = sample::kFullDramBytes, .flops = 0};
  EXPECT_PRED2(contains, evidence_of(launch), ". --bytes-in-flight, --time-us, or counters");
  launch.timing.total_us = 1;
  EXPECT_FALSE(contains(evidence_of(launch), "--"));
}

TEST(Evidence, SaysWhenExperimentsContradictTheModel) {
  Observation launch = sample::healthy();
  launch.experiments = {{8, sample::kSms, 1000}, {4, sample::kSms, 2000}};
  EXPECT_PRED2(contains, evidence_of(launch), "The model said bandwidth-bound (DRAM)");
}

TEST(Evidence, SaysWhyThereIsNothingToJudge) {
  EXPECT_PRED2(contains, evidence_of(sample::built()), "--grid");
  EXPECT_PRED2(contains, evidence_of(sample::built("k", 300)), "impossible");
}

}  // namespace
}  // namespace warpbound
