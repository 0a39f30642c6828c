#include <gtest/gtest.h>

#include <algorithm>
#include <deque>

#include "analyzer/profiler/plans/call_plan.hpp"
#include "models/base/errors.hpp"
#include "models/base/strings.hpp"
#include "tests/analyzer/profiler/recorder/pretend_gpu.hpp"

namespace warpbound {
namespace {

const std::vector<PretendKernel> kCall{{"scale", 400'000, 0.9}, {"blip", 2000, 0.1, 4}, {"blip", 2000, 0.1, 4}};

ProfileSettings of_function(ProfileSettings settings = {}) {
  settings.extent = Extent::function;
  return settings;
}

Report analyzed(PretendGpu& gpu) {
  Report report = gpu.analyze([&] {
                       for (const PretendKernel& kernel : kCall) gpu.launch(kernel);
                     })
                      .report;
  EXPECT_EQ(gpu.changes_in_force, 0);
  EXPECT_EQ(std::ssize(gpu.runs), *report.runs.at(0).calls * std::ssize(kCall));
  return report;
}

TEST(FunctionController, CountsEveryKernelAndReportsOneCall) {
  PretendGpu gpu(of_function());
  const Report report = analyzed(gpu);
  const ProgramSummary& call = *report.runs.at(0).program;
  EXPECT_EQ(call.launch_count, 3);
  EXPECT_NEAR(call.kernel_time_us, 404, 1e-6);
  EXPECT_FALSE(call.idle_time_us || call.overhead);
  EXPECT_LT(report.runs.at(0).calls, 40);
  EXPECT_EQ(report.kernels.at(0).observation.timing.launch_count, 1);
  for (const KernelReport& kernel : report.kernels) {
    EXPECT_TRUE(kernel.observation.counters.has(Counter::stall_memory));
    EXPECT_TRUE(kernel.observation.experiments.empty());
  }
  EXPECT_TRUE(std::ranges::any_of(gpu.runs, &PretendGpu::Run::was_alone));
  for (const PretendGpu::Run& run : gpu.runs) EXPECT_FALSE(run.was_alone && run.kernel->name == "blip");
  EXPECT_GE(report.kernels.at(0).observation.timing.timed_count, 20);
  EXPECT_EQ(gpu.flushes, 0);
}

TEST(FunctionController, WithPeersEveryRankMakesAsManyCallsAndCountsNone) {
  for (const std::int64_t time_ns : {20'000, 3'000'000, 300'000'000}) {
    const PretendKernel exchange{"exchange", time_ns};
    PretendGpu gpu(of_function({.has_peers = true}));
    const Report report = gpu.analyze([&] { gpu.launch(exchange); }).report;
    EXPECT_EQ(report.runs.at(0).calls, 1 + 2 * kCallsWithPeers);
    for (const PretendGpu::Run& run : gpu.runs) EXPECT_FALSE(run.was_counted || run.was_alone);
    EXPECT_TRUE(time_ns > 3'000'000 || report.kernels.at(0).observation.sampling);
  }
}

TEST(FunctionController, ASetupIsNotRecorded) {
  const PretendKernel shuffle{"shuffle"};
  PretendGpu gpu(of_function({.has_setup = true}));
  const Report report = gpu.analyze([&] {
                             gpu.launch(kCall[0]);
                             gpu.recorder().set_in_setup(true);
                             gpu.launch(shuffle);
                             gpu.launch(kCall[0]);
                             gpu.recorder().set_in_setup(false);
                           })
                            .report;
  ASSERT_EQ(report.kernels.size(), 1U);
  EXPECT_EQ(report.kernels[0].observation.timing.launch_count, 1);
  EXPECT_TRUE(report.kernels[0].observation.counters.has(Counter::stall_memory));
}

TEST(FunctionController, TurnsToExperimentsWhenCountersAreRefused) {
  PretendGpu gpu(of_function());
  gpu.faults.refuses_counting = true;
  const Report report = analyzed(gpu);
  const Observation& scale = report.kernels.at(0).observation;
  EXPECT_TRUE(scale.counters.empty());
  ASSERT_GE(scale.experiments.size(), 3);
  EXPECT_NEAR(scale.experiments.back().time_us, 800, 1e-6);
  EXPECT_EQ(scale.time_us, 400);
  EXPECT_TRUE(contains(report.runs.at(0).notes.at(0), "may not read GPU counters"));
}

TEST(FunctionController, ProvesCountsAndFindsStallsTogether) {
  PretendGpu gpu(of_function({.prove = true, .lines = true, .cache = CacheState::cold}));
  const Snapshot snapshot = gpu.analyze([&] { gpu.launch(kCall[0]); });
  const Observation& scale = snapshot.report.kernels.at(0).observation;
  EXPECT_FALSE(scale.experiments.empty() || scale.counters.empty());
  EXPECT_EQ(snapshot.stalls.size(), 1);
  EXPECT_TRUE(snapshot.report.runs.at(0).notes.empty());
  EXPECT_EQ(scale.timing.cache, CacheState::cold);
  EXPECT_EQ(gpu.flushes, std::ssize(gpu.runs) - 1);
}

TEST(FunctionController, TimingOnlyChangesNoLaunch) {
  PretendGpu gpu(of_function({.counters = TimingOnly{}}));
  const Observation scale = analyzed(gpu).kernels.at(0).observation;
  EXPECT_TRUE(scale.counters.empty() && scale.experiments.empty());
  EXPECT_EQ(scale.time_us, 400);
}

TEST(FunctionController, SamplesAGraphThatOutlastsAWindow) {
  const std::vector<PretendKernel> nodes{
      {"first", 20'000'000, 0.9}, {"second", 19'000'000, 0.5}, {"last", 100'000, 0.2}};
  PretendGpu gpu(of_function());
  const Report report = gpu.analyze([&] { gpu.launch_graph(nodes); }).report;
  ASSERT_EQ(report.kernels.size(), nodes.size());
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    const Counters& counters = report.kernels[index].observation.counters;
    EXPECT_EQ(counters.source, CounterSource::sampled);
    EXPECT_NEAR(counters.or_zero(Counter::dram_busy), nodes[index].dram_busy, 0.05);
  }
  EXPECT_LT(report.runs.at(0).calls, 12);
  EXPECT_EQ(report.kernels[0].observation.timing.timed_count, *report.runs.at(0).calls - 1);
  EXPECT_TRUE(report.runs.at(0).notes.empty());
}

TEST(FunctionController, CountsWhatRunsBesideAGraph) {
  const std::vector<PretendKernel> nodes{{"node", 200'000, 0.5}};
  PretendGpu gpu(of_function());
  const Report report = gpu.analyze([&] {
                             gpu.launch(kCall[0]);
                             gpu.launch_graph(nodes);
                           })
                            .report;
  EXPECT_TRUE(report.kernels.at(0).observation.counters.has(Counter::stall_memory));
  EXPECT_EQ(report.kernels.at(1).observation.counters.source, CounterSource::sampled);
  EXPECT_TRUE(std::ranges::none_of(gpu.runs, &PretendGpu::Run::was_alone));
}

TEST(FunctionController, RefusesACollectiveAfterOneCallOnEveryRank) {
  const std::vector<PretendKernel> collective{{"ncclDevKernel_AllReduce"}};
  PretendGpu eager(of_function());
  EXPECT_THROW(eager.analyze([&] { eager.launch(collective[0]); }), InputError);
  PretendGpu replaying(of_function());
  EXPECT_THROW(replaying.analyze([&] { replaying.launch_graph(collective); }), InputError);
  EXPECT_EQ(eager.runs.size() + replaying.runs.size(), 2);
}

TEST(FunctionController, CountsEachAmountOfWorkOfOneConfiguration) {
  const PretendKernel small{"product", 80'000, 0.2};
  const PretendKernel large{"product", 300'000, 0.6};
  PretendGpu gpu(of_function());
  const Report report = gpu.analyze([&] {
                             for (const PretendKernel* kernel : {&kCall[1], &small, &kCall[1], &large})
                               gpu.launch(*kernel);
                           })
                            .report;
  EXPECT_NEAR(report.kernels.at(0).observation.counters.or_zero(Counter::dram_busy), 0.6, 0.01);
  EXPECT_NEAR(report.kernels.at(1).observation.counters.or_zero(Counter::dram_busy), 0.2, 0.01);
  EXPECT_TRUE(contains(report.kernels.at(0).observation.notes.at(0), "2 distinct times"));
}

TEST(FunctionController, WaitsForALongQueueBeforeItCounts) {
  const PretendKernel product{"product", 10'000'000};
  PretendGpu gpu(of_function());
  const Snapshot snapshot = gpu.analyze([&] {
    for (int launch = 0; launch < 100; ++launch) gpu.launch(product);
    gpu.launch(kCall[0]);
  });
  for (const KernelReport& kernel : snapshot.report.kernels)
    EXPECT_TRUE(kernel.observation.counters.has(Counter::stall_memory));
}

TEST(FunctionController, SaysSoWhenEveryCallLaunchesAnotherGrid) {
  std::deque<PretendKernel> steps;
  PretendGpu gpu(of_function());
  const Report report =
      gpu.analyze([&] {
           gpu.launch(steps.emplace_back(PretendKernel{"decode", 400'000, 0.9, 100 + std::ssize(steps)}));
         })
          .report;
  EXPECT_EQ(report.runs.at(0).program->launch_count, 1);
  EXPECT_TRUE(contains(report.runs.at(0).notes.at(0), "only if every call launches them alike"));
  EXPECT_TRUE(contains(report.kernels.at(0).observation.notes.back(), "launched 1 time in"));
}

TEST(FunctionController, EndsForAFunctionThatLaunchesNothingOrStopsLaunching) {
  PretendGpu idle(of_function());
  EXPECT_TRUE(idle.analyze([] {}).report.kernels.empty());

  PretendGpu gpu(of_function({.prove = true}));
  const Snapshot snapshot = gpu.analyze([&] {
    if (gpu.runs.size() < 3) gpu.launch(kCall[0]);
  });
  EXPECT_EQ(snapshot.report.kernels.size(), 1);
}

TEST(CallPlan, WindowsCoverACallOrSpreadOverIt) {
  EXPECT_EQ(window_delays_ns(100'000), std::vector<std::int64_t>{0});
  EXPECT_EQ(window_delays_ns(30'000'000), (std::vector<std::int64_t>{28'000'000, 14'000'000, 0}));
  const std::vector<std::int64_t> of_a_second = window_delays_ns(1'000'000'000);
  EXPECT_EQ(of_a_second.size(), 16);
  EXPECT_GT(of_a_second.front(), 900'000'000);
}

}  // namespace
}  // namespace warpbound
