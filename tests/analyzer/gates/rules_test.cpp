#include <gtest/gtest.h>

#include "analyzer/gates/rules.hpp"
#include "tests/models/samples.hpp"

namespace warpbound {
namespace {

using enum Judgement::Kind;

Judgement::Kind judged(Rule rule, const Limit& limit, const Observation& launch,
                       const Observation& before = sample::built()) {
  const Report report = sample::report_of({launch, before});
  return apply_rule(rule, limit, report.kernels[0], &report.kernels[1]).kind;
}

TEST(Rules, ALimitItselfIsKeptAndBeyondItBroken) {
  Observation launch = sample::built();
  launch.resources = {.registers = 64, .static_shared_bytes = 100, .stack_bytes = 24, .spill_store_bytes = 16};
  launch.launch.dynamic_shared_bytes = 28;
  struct Edge {
    Rule rule;
    double at, beyond;
  };
  for (const Edge& edge : {Edge{Rule::max_registers, 64, 63},
                           {Rule::max_shared_bytes, 128, 127},
                           {Rule::max_stack_bytes, 24, 23},
                           {Rule::max_spill_bytes, 16, 15},
                           {Rule::min_occupancy, 0.5, 0.51},
                           {Rule::min_blocks_per_sm, 4, 5},
                           {Rule::max_lost_blocks, 4, 3},
                           {Rule::max_new_spill_bytes, 16, 15}}) {
    SCOPED_TRACE(name_of(edge.rule));
    EXPECT_EQ(judged(edge.rule, {edge.at}, launch), kept);
    EXPECT_EQ(judged(edge.rule, {edge.beyond}, launch), broken);
    EXPECT_EQ(judged(edge.rule, {edge.at}, {Naming{.name = "k"}}),
              needs_baseline(edge.rule) ? lost_figure : lacks_figure);
  }
}

TEST(Rules, JudgeLaunchingVerdictsAndTheShareOfPeak) {
  EXPECT_EQ(judged(Rule::launchable, {1}, sample::built()), kept);
  EXPECT_EQ(judged(Rule::launchable, {1}, sample::built("k", 300)), broken);
  EXPECT_EQ(judged(Rule::verdicts, {.verdicts = {Verdict::bandwidth}}, sample::healthy()), kept);
  EXPECT_EQ(judged(Rule::verdicts, {.verdicts = {Verdict::compute}}, sample::healthy()), broken);
  EXPECT_EQ(judged(Rule::min_share_of_peak, {0.9}, sample::healthy()), kept);
  EXPECT_EQ(judged(Rule::min_share_of_peak, {0.9}, sample::stalled_on(Counter::stall_memory)), broken);
  EXPECT_EQ(judged(Rule::min_share_of_peak, {0.9}, sample::described(64)), lacks_figure);
}

TEST(Rules, WhatIsNotBelievedIsNeitherKeptNorBroken) {
  Report report = sample::report_of({sample::healthy(), sample::healthy()});
  const KernelReport &doubted = report.kernels[0], &sound = report.kernels[1];
  report.kernels[0].assessment.disbelieved = {"It is faster than DRAM."};
  for (const Rule rule : {Rule::verdicts, Rule::min_share_of_peak, Rule::max_slowdown})
    EXPECT_EQ(apply_rule(rule, {0.5, {Verdict::bandwidth}}, doubted, &sound).kind, lost_figure) << name_of(rule);
  EXPECT_EQ(apply_rule(Rule::max_slowdown, {0.5}, sound, &doubted).kind, lost_figure);
  EXPECT_EQ(apply_rule(Rule::max_registers, {255}, doubted, nullptr).kind, kept);
}

TEST(Rules, ManyLaunchesMakeUpForAWideSpread) {
  Observation launch = sample::built();
  launch.time_us = 100;
  launch.timing = {.launch_count = 9, .spread = 1};
  EXPECT_EQ(judged(Rule::max_slowdown, {0.05}, launch, launch), lost_figure);
  EXPECT_EQ(judged(Rule::max_slowdown, {2}, launch, launch), kept);
  launch.timing.launch_count = 400;
  EXPECT_EQ(judged(Rule::max_slowdown, {0.05}, launch, launch), kept);
}

TEST(Rules, ASlowdownCountsBeyondTheNoiseAndWithTheSameCache) {
  Observation before = sample::built();
  before.time_us = 100;
  Observation after = before;
  after.time_us = 110;
  EXPECT_EQ(judged(Rule::max_slowdown, {0.05}, after, before), broken);
  before.timing = after.timing = {.spread = 0.06, .cache = CacheState::warm};
  EXPECT_EQ(judged(Rule::max_slowdown, {0.05}, after, before), kept);
  after.timing.cache = CacheState::cold;
  EXPECT_EQ(judged(Rule::max_slowdown, {0.05}, after, before), lost_figure);
}

Judgement::Kind pace_of(const Simulation& after, const Simulation& before, double time_us = 100) {
  const auto simulated = [](const Simulation& simulation, double predicted_us) {
    KernelReport kernel = sample::report_of({sample::built()}).kernels[0];
    kernel.observation.simulation = simulation;
    kernel.assessment.predicted_time_us = predicted_us;
    return kernel;
  };
  const KernelReport old = simulated(before, 100);
  return apply_rule(Rule::max_slowdown, {0.03}, simulated(after, time_us), &old).kind;
}

TEST(Rules, ASimulationWithGapsCanFailButNotPass) {
  const Simulation whole, partial{.gaps = {"The time of printf is left out."}};
  EXPECT_EQ(pace_of(whole, whole), kept);
  EXPECT_EQ(pace_of(partial, whole), lost_figure);
  EXPECT_EQ(pace_of(whole, partial), lost_figure);
  EXPECT_EQ(pace_of(partial, whole, 200), broken);
}

TEST(Rules, SimulationsCompareOnlyFromOneCompilerAndRelease) {
  const Simulation known{.compiler = "nvcc 13.0", .release = "1.0"};
  EXPECT_EQ(pace_of(known, known), kept);
  EXPECT_EQ(pace_of(known, {.compiler = "nvcc 12.4", .release = "1.0"}, 200), lost_figure);
  EXPECT_EQ(pace_of(known, {.compiler = "nvcc 13.0", .release = "0.9"}), lost_figure);
  EXPECT_EQ(pace_of(known, {}), lost_figure);
}

TEST(Rules, DeclaredWorkDoesNotStandInForCode) {
  const Limit any{1, {Verdict::bandwidth, Verdict::compute, Verdict::latency}};
  Observation unsimulated = sample::described(64), idle = unsimulated;
  EXPECT_EQ(judged(Rule::verdicts, any, idle), kept);
  unsimulated.not_simulated = "It has no PTX.";
  idle.origin = "k.cu";
  for (const Observation& launch : {unsimulated, idle}) {
    EXPECT_EQ(judged(Rule::verdicts, any, launch), lost_figure);
    EXPECT_EQ(judged(Rule::max_slowdown, any, launch, launch), lost_figure);
    EXPECT_EQ(judged(Rule::max_slowdown, any, sample::built(), launch), lost_figure);
  }
}

TEST(Rules, ADebugBuildIsRefusedOnEitherSide) {
  Observation debug = sample::built();
  debug.resources.debug_build = true;
  EXPECT_EQ(judged(Rule::optimized, {1}, debug), broken);
  EXPECT_EQ(judged(Rule::optimized, {1}, sample::built(), debug), lost_figure);
  EXPECT_EQ(judged(Rule::optimized, {1}, sample::built()), kept);
}

}  // namespace
}  // namespace warpbound
