#include <gtest/gtest.h>

#include "models/base/strings.hpp"
#include "models/queueing/experiments.hpp"
#include "tests/models/samples.hpp"

namespace warpbound {
namespace {

class Experiments : public testing::Test {
 protected:
  // The launch takes 1,000 us as written.
  Assessment tested(double half_the_blocks_us, double half_the_sms_us) {
    launch.experiments = {{8, 100, 1000}, {4, 100, half_the_blocks_us}, {8, 50, half_the_sms_us}};
    return sample::assessed(launch);
  }

  void time_with_dram_at(double share) {
    launch.time_us = sample::kTimeUs;
    launch.declared.bytes = share * sample::kFullDramBytes;
    launch.declared.written_bytes = 0;
  }

  Observation launch = sample::launched();
};

TEST_F(Experiments, NoneProveNothing) { EXPECT_FALSE(read_experiments({})); }

TEST_F(Experiments, TimeThatFollowsTheBlocksIsLatency) {
  const Bottleneck bottleneck = tested(2000, 2000).bottleneck;
  EXPECT_DOUBLE_EQ(read_experiments(launch.experiments).value().by_blocks.value().value, 1);
  EXPECT_EQ(bottleneck.verdict, Verdict::latency);
  EXPECT_EQ(bottleneck.basis, Basis::experiment);
  EXPECT_EQ(bottleneck.confidence, Confidence::high);
  EXPECT_EQ(tested(1420, 2000).bottleneck.confidence, Confidence::medium);
}

TEST_F(Experiments, TimeThatFollowsOnlyTheSmsIsTheirs) {
  EXPECT_EQ(tested(1000, 2000).bottleneck.verdict, Verdict::compute);
  EXPECT_EQ(tested(1000, 2000).bottleneck.limiter, std::nullopt);
}

TEST_F(Experiments, TimeThatFollowsNeitherNamesAUnitOnlyIfItIsSeenBusy) {
  launch.buffers = {{.bytes = kGiB}};
  EXPECT_EQ(tested(1000, 1000).bottleneck.verdict, Verdict::bandwidth);
  EXPECT_EQ(tested(1000, 1000).bottleneck.limiter, std::nullopt);
  for (const Observation& untested : {sample::launched(), sample::stalled_on(Counter::stall_memory)}) {
    launch = untested;
    const auto keep_dram_at = [&](double share) {
      time_with_dram_at(share);
      if (!launch.counters.empty()) launch.counters[Counter::dram_bytes_read] = launch.declared.bytes;
    };
    keep_dram_at(0.06);
    EXPECT_EQ(tested(1000, 1000).bottleneck.limiter, std::nullopt);
    EXPECT_EQ(tested(1000, 1000).bottleneck.confidence, Confidence::medium);
    keep_dram_at(0.7);
    EXPECT_EQ(tested(1000, 1000).bottleneck.limiter, Limiter::dram);
    EXPECT_EQ(tested(1000, 1000).bottleneck.confidence, Confidence::high);
  }
}

TEST_F(Experiments, TheyGiveTheHeadroomThatTheModelCannot) {
  EXPECT_EQ(tested(1000, 1000).headroom, 1);
  EXPECT_DOUBLE_EQ(tested(1200, 2000).headroom.value(), 1.25);
  EXPECT_DOUBLE_EQ(tested(1750, 2000).headroom.value(), 4);
  EXPECT_EQ(tested(2000, 2000).headroom, std::nullopt);
  time_with_dram_at(0.2);
  EXPECT_DOUBLE_EQ(tested(2000, 2000).headroom.value(), 5);
}

TEST_F(Experiments, NoAdviceOrWhatIfThatTheyContradictStays) {
  launch = sample::stalled_on(Counter::stall_memory);
  const Assessment modelled = assess(launch, &sample::gpu());
  ASSERT_EQ(modelled.bottleneck.verdict, Verdict::latency);
  ASSERT_EQ(std::ranges::count(modelled.findings, FindingId::bytes_in_flight, &Finding::id), 1);
  launch.experiments = {{8, 100, 1000}, {4, 100, 1000}, {8, 50, 1000}};
  const Assessment proven = assess(launch, &sample::gpu());
  EXPECT_EQ(std::ranges::count(proven.findings, FindingId::bytes_in_flight, &Finding::id), 0);
  EXPECT_TRUE(proven.what_if.occupancy.empty() && proven.what_if.sms.empty());
  EXPECT_EQ(proven.headroom, 1);
  EXPECT_FALSE(proven.stop);
  EXPECT_TRUE(contains(join(proven.bottleneck.evidence, " "), "not in the SM"));
}

TEST_F(Experiments, AWhatIfThatTheyMissIsWithdrawnAlthoughTheVerdictStands) {
  launch = sample::saturating(Counter::fma_busy);
  launch.experiments = {{8, 100, 1000}, {4, 100, 600}, {8, 50, 2000}};
  const Assessment proven = assess(launch, &sample::gpu());
  EXPECT_EQ(proven.bottleneck.limiter, Limiter::fp32);
  EXPECT_TRUE(proven.what_if.occupancy.empty());
  EXPECT_FALSE(proven.what_if.sms.empty());
}

TEST_F(Experiments, TheyOutrankTheModelAndCountersNameTheUnit) {
  launch = sample::healthy();
  launch.counters[Counter::fp64_busy] = 0.7;
  launch.counters[Counter::load_cycles].reset();
  EXPECT_TRUE(tested(1000, 1000).bottleneck.shares);
  EXPECT_FALSE(tested(1000, 2000).bottleneck.shares);
  EXPECT_EQ(tested(1000, 2000).bottleneck.limiter, Limiter::fp64);
  EXPECT_EQ(tested(2000, 2000).bottleneck.limiter, Limiter::memory_latency);
}

TEST_F(Experiments, AFlatTimeMayComeFromTheGrid) {
  launch = sample::short_blocks(256);
  EXPECT_EQ(tested(1000, 1000).bottleneck.limiter, Limiter::block_launch);
  launch = sample::launched(10);
  EXPECT_EQ(tested(1000, 1000).bottleneck.limiter, Limiter::small_grid);
  EXPECT_EQ(tested(1000, 2000).bottleneck.verdict, Verdict::unknown);
}

TEST_F(Experiments, AGridOfMoreThanOneWaveIsNotToldToGrow) {
  launch = sample::stalled_on(Counter::stall_dependency);
  launch.counters[Counter::dram_bytes_read] = 0;
  launch.counters[Counter::fp64_busy] = 0.5;
  launch.launch.grid = Dim3{104, 1, 1};
  launch.resources.registers = 255;  // one block for each of the 100 SMs
  const Assessment assessment = tested(1000, 1000);
  EXPECT_EQ(assessment.bottleneck.limiter, Limiter::small_grid);
  EXPECT_EQ(std::ranges::count(assessment.findings, FindingId::small_grid, &Finding::id), 0);
  EXPECT_EQ(std::ranges::count(assessment.findings, FindingId::tail_wave, &Finding::id), 1);
}

TEST_F(Experiments, ATimeThatIsFlatOnFewerSmsDoesNotRuleOutATailWave) {
  launch = sample::stalled_on(Counter::stall_dependency);
  launch.launch.grid = Dim3{sample::kWave + 8, 1, 1};
  const Assessment assessment = tested(1000, 1000);
  EXPECT_EQ(assessment.bottleneck.verdict, Verdict::bandwidth);
  EXPECT_TRUE(sample::finding_in(assessment, FindingId::tail_wave));
}

TEST_F(Experiments, TheyGiveNoVerdictOnACollectiveThatSaturatesNothing) {
  launch = sample::stalled_on(Counter::stall_memory);
  launch.is_collective = true;
  const Bottleneck bottleneck = tested(1000, 1000).bottleneck;
  EXPECT_EQ(bottleneck.verdict, Verdict::unknown);
  EXPECT_EQ(bottleneck.basis, Basis::counters);
}

TEST_F(Experiments, OnlyAClearGainFromFewerBlocksIsNamed) {
  EXPECT_TRUE(tested(995, 1000).findings.empty());
  EXPECT_EQ(sample::finding_in(tested(500, 1000), FindingId::cache_thrashing).value().speedup, 2);
}

TEST_F(Experiments, ThePredictionsShowTheModelsLimit) {
  launch = sample::saturating(Counter::fma_busy);
  launch.experiments = {{8, 100, 1}, {4, 100, 1}, {8, 50, 1}};
  const std::vector<Experiment> points = sample::report_of({launch}).kernels.front().observation.experiments;
  EXPECT_DOUBLE_EQ(points[0].predicted_time_us.value(), 1000);
  EXPECT_LT(points[1].predicted_time_us.value(), 1500);
  EXPECT_NEAR(points[2].predicted_time_us.value(), 2000, 50);
}

}  // namespace
}  // namespace warpbound
