#include "analyzer/profiler/recorder/recorder.hpp"

#include <gtest/gtest.h>

#include "analyzer/profiler/recorder/process_file.hpp"
#include "models/base/errors.hpp"
#include "models/base/strings.hpp"
#include "reports/json/saved_reports.hpp"
#include "support/files.hpp"
#include "tests/analyzer/profiler/recorder/pretend_gpu.hpp"

namespace warpbound {
namespace {

// One that samples settle, one that they leave open, and one too small to matter.
const std::vector<PretendKernel> kStep{{"copy", 400'000, 0.9}, {"gather", 200'000, 0.3}, {"nudge", 2000, 0}};
constexpr int kSteps = 150;

const Observation& row_named(const Snapshot& snapshot, std::string_view name) {
  for (const KernelReport& kernel : snapshot.report.kernels) {
    if (kernel.observation.name == name) return kernel.observation;
  }
  throw std::out_of_range(std::string(name));
}

bool says(const std::vector<std::string>& notes, std::string_view words) { return contains(join(notes, " "), words); }
bool says(const Snapshot& snapshot, std::string_view words) { return says(snapshot.report.runs.at(0).notes, words); }

std::map<std::string, int> counted_launches(const PretendGpu& gpu) {
  std::map<std::string, int> counts;
  for (const PretendGpu::Run& run : gpu.runs) {
    if (run.was_counted) ++counts[run.kernel->name];
  }
  return counts;
}

Snapshot after_loop(PretendGpu& gpu, const std::vector<PretendKernel>& step = kStep) {
  gpu.loop(step, kSteps);
  Snapshot snapshot = gpu.finish();
  // Whatever was done to them, the program's launches ran once each, in their order.
  EXPECT_EQ(gpu.runs.size(), kSteps * step.size());
  for (std::size_t index = 0; index < gpu.runs.size(); ++index)
    EXPECT_EQ(gpu.runs[index].kernel, &step[index % step.size()]);
  EXPECT_EQ(snapshot.report.runs.at(0).program.value().launch_count, std::ssize(gpu.runs));
  EXPECT_EQ(gpu.changes_in_force, 0);
  return snapshot;
}

class ShortOrLongRunning : public testing::TestWithParam<double> {};
INSTANTIATE_TEST_SUITE_P(Recorder, ShortOrLongRunning, testing::Values(0, 10));

TEST_P(ShortOrLongRunning, CountsOnlyWhatMattersAndSamplesLeaveOpen) {
  PretendGpu gpu({});
  gpu.used_seconds = GetParam();
  const Snapshot snapshot = after_loop(gpu);
  EXPECT_EQ(counted_launches(gpu), (std::map<std::string, int>{{"gather", PretendGpu::kPasses}}));
  EXPECT_EQ(row_named(snapshot, "copy").counters.source, CounterSource::sampled);
  EXPECT_NEAR(row_named(snapshot, "copy").counters.or_zero(Counter::dram_busy), 0.9, 0.01);
  EXPECT_EQ(row_named(snapshot, "gather").counters.source, CounterSource::counted);
  EXPECT_TRUE(row_named(snapshot, "gather").counters.has(Counter::stall_memory));
  EXPECT_EQ(snapshot.report.runs[0].notes, std::vector<std::string>{});
}

TEST(Recorder, SamplesAFirstLaunchThatTheDriverIsSlowToMake) {
  for (const std::int64_t call_ns : {0, 3'000'000, 12'000'000}) {
    PretendGpu gpu({});
    gpu.faults.first_call_ns = call_ns;
    gpu.launch(kStep[0]);
    EXPECT_TRUE(row_named(gpu.finish(), "copy").sampling) << call_ns;
  }
}

TEST(Recorder, SamplingGoesOnWheneverACaptureInterruptsTheCounting) {
  const std::vector<PretendKernel> nodes{{"node", 300'000, 0.5}};
  for (int steps = 60; steps < 110; ++steps) {
    PretendGpu gpu({});
    gpu.used_seconds = 10;
    gpu.loop(kStep, steps);
    gpu.loop_as_graph(nodes, 20);
    const Snapshot snapshot = gpu.finish();
    EXPECT_EQ(snapshot.report.runs[0].notes, std::vector<std::string>{}) << steps;
    EXPECT_TRUE(row_named(snapshot, "node").sampling) << steps;
  }
}

TEST(Recorder, SampleOnlyCountsNothing) {
  PretendGpu gpu({.counters = SampleOnly{}});
  const Snapshot snapshot = after_loop(gpu);
  EXPECT_TRUE(counted_launches(gpu).empty());
  EXPECT_NEAR(row_named(snapshot, "gather").counters.or_zero(Counter::dram_busy), 0.3, 0.01);
  EXPECT_EQ(snapshot.report.runs[0].program.value().overhead.value().held_us, 0);
}

TEST_P(ShortOrLongRunning, EveryKernelOfABenchmarkIsSampled) {
  std::vector<std::vector<PretendKernel>> phases(30);
  PretendGpu gpu({});
  gpu.used_seconds = GetParam();
  for (std::size_t phase = 0; phase < phases.size(); ++phase) {
    phases[phase] = {{.name = concat("operation", phase), .time_ns = 900'000, .blocks = 2000}};
    gpu.loop(phases[phase], 10);
  }
  const Snapshot snapshot = gpu.finish();
  for (const KernelReport& kernel : snapshot.report.kernels)
    EXPECT_TRUE(kernel.observation.sampling) << kernel.observation.name;
}

TEST(Recorder, OneLaunchIsSampled) {
  PretendGpu gpu({});
  gpu.loop(kStep, 1);
  EXPECT_NEAR(row_named(gpu.finish(), "gather").counters.or_zero(Counter::dram_busy), 0.3, 0.02);
}

TEST(Recorder, ThePassesRemainWhereTheGpuCannotSample) {
  PretendGpu gpu({});
  gpu.faults.refuses_sampling = true;
  const Snapshot snapshot = after_loop(gpu);
  EXPECT_TRUE(says(snapshot, "No sampling"));
  EXPECT_TRUE(row_named(snapshot, "copy").counters.has(Counter::stall_memory));
}

TEST(Recorder, ALostBufferIsNamedAndSamplingGoesOn) {
  PretendGpu gpu({.counters = SampleOnly{}});
  gpu.faults.overflows = 1;
  const Snapshot snapshot = after_loop(gpu);
  EXPECT_TRUE(says(snapshot, "samples were lost"));
  EXPECT_TRUE(row_named(snapshot, "copy").sampling);
}

TEST(Recorder, AGraphsNodesAreSampled) {
  PretendGpu gpu({.prove = true});
  gpu.loop_as_graph(kStep, kSteps);
  const Snapshot snapshot = gpu.finish();
  EXPECT_NEAR(row_named(snapshot, "gather").counters.or_zero(Counter::dram_busy), 0.3, 0.01);
  EXPECT_TRUE(says(row_named(snapshot, "gather").notes, "it runs in a CUDA graph"));
  EXPECT_TRUE(counted_launches(gpu).empty());
}

TEST(Recorder, ANodeTakesTheCountersOfEagerLaunchesOnlyIfTheirTimesAgree) {
  for (const std::int64_t time_ns : {200'000, 600'000}) {
    std::vector<PretendKernel> step = kStep;
    PretendGpu gpu({});
    gpu.loop(step, 40);
    step[1].time_ns = time_ns;
    gpu.loop_as_graph(step, kSteps);
    const Snapshot snapshot = gpu.finish();
    const bool agrees = time_ns == kStep[1].time_ns;
    EXPECT_EQ(row_named(snapshot, "gather").counters.has(Counter::stall_memory), agrees);
    EXPECT_EQ(snapshot.report.kernels.size(), agrees ? 3U : 4U);
  }
}

TEST(Recorder, ExperimentsNeedNoCountersAndLeaveTheKernelsTimeAlone) {
  PretendGpu gpu({.prove = true});
  gpu.faults.refuses_sampling = gpu.faults.refuses_counting = true;
  const Snapshot snapshot = after_loop(gpu);
  const Observation& copy = row_named(snapshot, "copy");
  EXPECT_EQ(copy.time_us, 400);
  ASSERT_EQ(copy.experiments.size(), 5U);
  for (const Experiment& point : copy.experiments)
    EXPECT_NEAR(point.time_us * point.blocks_per_sm * point.sms, 400.0 * PretendGpu::kResidentBlocks * PretendGpu::kSms,
                10);
}

TEST(Recorder, UnsafeLaunchesAreNotTouchedAndSayWhy) {
  const std::vector<PretendKernel> step{{.name = "persistent", .blocks = 1056},
                                        {.name = "grid_sync", .is_cooperative = true},
                                        {.name = "ncclDevKernel_AllReduce"}};
  PretendGpu gpu({.counters = TimingOnly{}, .prove = true});
  const Snapshot snapshot = after_loop(gpu, step);
  for (const PretendGpu::Run& run : gpu.runs)
    EXPECT_EQ(run.execution.end_ns - run.execution.start_ns, run.kernel->time_ns);
  EXPECT_TRUE(says(row_named(snapshot, step[0].name).notes, "whole grid at once"));
  EXPECT_TRUE(says(row_named(snapshot, step[1].name).notes, "cooperative"));
  EXPECT_TRUE(says(row_named(snapshot, step[2].name).notes, "No experiment: it is a collective"));
}

TEST(Recorder, ARefusedExperimentIsNamedAndTheLaunchStillRuns) {
  PretendGpu gpu({.counters = TimingOnly{}, .prove = true});
  gpu.faults.refuses_changed_launches = true;
  const Snapshot snapshot = after_loop(gpu);
  EXPECT_TRUE(says(snapshot, "An experiment was refused"));
  EXPECT_FALSE(says(snapshot, "left no record"));
  EXPECT_TRUE(says(row_named(snapshot, "copy").notes, "the driver refused"));
}

TEST(Recorder, AChangeThatTookNoEffectIsNoExperiment) {
  PretendGpu gpu({.counters = TimingOnly{}, .prove = true});
  gpu.faults.ignores_changes = true;
  const Snapshot snapshot = after_loop(gpu);
  EXPECT_TRUE(row_named(snapshot, "copy").experiments.empty());
  EXPECT_TRUE(says(row_named(snapshot, "copy").notes, "as written all the same"));
}

TEST(Recorder, StallsCountingAndExperimentsTakeTurns) {
  PretendGpu gpu({.prove = true, .lines = true});
  const Snapshot snapshot = after_loop(gpu);
  EXPECT_EQ(snapshot.report.runs[0].notes, std::vector<std::string>{});
  EXPECT_EQ(snapshot.stalls.size(), kStep.size());
  EXPECT_TRUE(row_named(snapshot, "gather").counters.has(Counter::stall_memory));
  EXPECT_EQ(row_named(snapshot, "gather").experiments.size(), 5U);
}

TEST_P(ShortOrLongRunning, AShortLoopGetsStallsCountersAndEveryExperiment) {
  std::vector<PretendKernel> step = kStep;
  step[1].time_ns = 50'000;
  PretendGpu gpu({.prove = true, .lines = true});
  gpu.used_seconds = GetParam();
  gpu.loop(step, 50);
  const Snapshot snapshot = gpu.finish();
  EXPECT_EQ(snapshot.stalls.size(), kStep.size());
  EXPECT_TRUE(row_named(snapshot, "gather").counters.has(Counter::stall_memory));
  EXPECT_EQ(row_named(snapshot, "gather").experiments.size(), 5U);
}

TEST(Recorder, WithPeersNothingIsCountedUnlessAskedFor) {
  for (const bool can_sample : {true, false}) {
    PretendGpu rank({.has_peers = true});
    rank.faults.refuses_sampling = !can_sample;
    const Snapshot snapshot = after_loop(rank);
    EXPECT_TRUE(counted_launches(rank).empty());
    EXPECT_EQ(row_named(snapshot, "gather").sampling.has_value(), can_sample);
    EXPECT_TRUE(says(snapshot, "--count"));
  }
  PretendGpu asked({.counters = SampleAndCount{.even_with_peers = true}, .has_peers = true});
  EXPECT_FALSE(says(after_loop(asked), "--count"));
  EXPECT_EQ(counted_launches(asked).size(), 1U);
}

TEST(Recorder, CountingEndsWheneverAPeerAppears) {
  for (int steps = 0; steps < 40; ++steps) {
    PretendGpu gpu({});
    gpu.loop(kStep, steps);
    const std::map<std::string, int> before = counted_launches(gpu);
    gpu.recorder().collector().saw_peer();
    gpu.loop(kStep, 60);
    EXPECT_EQ(counted_launches(gpu), before) << steps;
    EXPECT_EQ(gpu.finish().report.runs[0].notes.size(), 1U) << steps;
  }
}

TEST(Recorder, TheCalculatorsOneBlockOfAKernelWithTensorMemoryIsNotTrusted) {
  const std::vector<PretendKernel> step{{.name = "persistent", .blocks = 2 * std::int64_t{PretendGpu::kSms}}};
  PretendGpu gpu({.counters = TimingOnly{}, .prove = true});
  gpu.faults.stated_blocks = 1;
  EXPECT_TRUE(says(row_named(after_loop(gpu, step), "persistent").notes, "whole grid at once"));
  for (const PretendGpu::Run& run : gpu.runs) EXPECT_EQ(run.execution.stream, 1U);
}

TEST(Recorder, ALaunchWithAnotherCarveoutThanThePlansIsLeftAlone) {
  const std::vector<PretendKernel> step{{.name = "copy"}, {.name = "copy", .carveout_percent = 0}};
  PretendGpu gpu({.counters = TimingOnly{}, .prove = true});
  EXPECT_FALSE(row_named(after_loop(gpu, step), "copy").experiments.empty());
  for (const PretendGpu::Run& run : gpu.runs) EXPECT_FALSE(run.kernel->carveout_percent && run.was_alone);
}

TEST(Recorder, EachPhaseOfAProgramGetsItsStalls) {
  const std::vector<PretendKernel> later{{"scan"}};
  PretendGpu gpu({.lines = true});
  gpu.loop(kStep, kSteps);
  gpu.loop(later, kSteps);
  EXPECT_EQ(gpu.finish().stalls.size(), kStep.size() + later.size());
}

TEST(Recorder, AProcessFileHoldsAllThatWasSeen) {
  const TemporaryFolder folder;
  const ProfileSettings settings{.prove = true, .folder = folder.path()};
  PretendGpu gpu(settings);
  ProcessFile(settings, [](int) -> DeviceAttributes { throw MachineError("it is gone"); }).write(after_loop(gpu));
  const Snapshot saved{load_report(std::filesystem::directory_iterator(folder.path())->path())};
  EXPECT_EQ(row_named(saved, "copy").experiments.size(), 5U);
  EXPECT_EQ(row_named(saved, "copy").counters.source, CounterSource::sampled);
  EXPECT_EQ(saved.report.runs[0].notes, std::vector<std::string>{"GPU 0 has no profile: it is gone."});
}

TEST(Recorder, ARecordWithoutTimesIsToldFromOneThatNeverCame) {
  PretendGpu gpu({.counters = TimingOnly{}});
  for (const PretendKernel& kernel : kStep) gpu.launch(kernel);
  gpu.recorder().collector().add_unusable_record();
  const Snapshot snapshot = gpu.recorder().snapshot(true).value();
  EXPECT_TRUE(says(snapshot, "no valid times for 1 kernel run:"));
  EXPECT_TRUE(says(snapshot, "2 launches left no record"));
}

TEST(Recorder, ARangeFiltersLaunchesAndNamesThem) {
  PretendGpu gpu({.nvtx_range = "step"});
  gpu.launch(kStep[0]);
  gpu.ranges.push(nullptr, "step");
  gpu.launch(kStep[1]);
  gpu.ranges.pop(nullptr);
  gpu.launch(kStep[2]);
  const Snapshot snapshot = gpu.finish();
  ASSERT_EQ(snapshot.report.kernels.size(), 1U);
  EXPECT_EQ(row_named(snapshot, "gather").scopes.at(0).name, "step");
}

}  // namespace
}  // namespace warpbound
