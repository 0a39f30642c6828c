#include <gtest/gtest.h>

#include "tests/analyzer/profiler/recorder/pretend_gpu.hpp"

namespace warpbound {
namespace {

const Caller kFirstLine{{"train.py", 10}}, kSecondLine{{"train.py", 11}};
const Caller kFirstBackward{{"train.py", 10}, {}, {}, {}, true}, kSecondBackward{{"train.py", 11}, {}, {}, {}, true};

// The backward pass launches one kernel for two lines.
const std::vector<PretendKernel> kTrainingStep{
    {.name = "up", .time_ns = 2000, .blocks = 8, .caller = &kFirstLine},
    {.name = "down", .time_ns = 2000, .blocks = 8, .caller = &kSecondLine},
    {.name = "back", .time_ns = 2000, .blocks = 8, .caller = &kSecondBackward},
    {.name = "back", .time_ns = 2000, .blocks = 8, .caller = &kFirstBackward}};

void run_steps(PretendGpu& gpu, int steps) {
  for (int step = 0; step < steps; ++step) {
    for (const PretendKernel& kernel : kTrainingStep) gpu.launch(kernel);
    if (step % 100 == 0) gpu.flush_records();
  }
}

const ProgramSummary& program_in(const Snapshot& snapshot) { return snapshot.report.runs.at(0).program.value(); }

double traced_share(const PretendGpu& gpu) {
  return static_cast<double>(std::ranges::count_if(gpu.runs, &PretendGpu::Run::was_traced)) /
         static_cast<double>(gpu.runs.size());
}

// Its four calls take 20 us each, of which CUPTI is taken to cause 1.7 by being attached.
constexpr double kPlainStepUs = 4 * (20 - 1.7);

const std::map<std::string, ProfileSettings> kModes{{"usual", {}},
                                                    {"timing", {TimingOnly{}}},
                                                    {"sampling", {SampleOnly{}}},
                                                    {"counting", {CountEveryKernel{}}},
                                                    {"proving", {.prove = true}}};

class InEveryMode : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(CallFollower, InEveryMode,
                         testing::Values("usual", "timing", "sampling", "counting", "proving"));

TEST_P(InEveryMode, AStepHasTheTimeThatItTakesUntraced) {
  PretendGpu gpu(kModes.at(GetParam()));
  gpu.tracing_ns = 6000;
  gpu.used_seconds = 10;
  run_steps(gpu, 300);
  const Snapshot snapshot = gpu.finish();
  const ProgramSummary& program = program_in(snapshot);
  const Step& step = program.step.value();
  EXPECT_EQ(program.launch_count, 1200);
  EXPECT_NEAR(program.kernel_time_us, 2400, 1e-6);
  EXPECT_NEAR(step.count, 300, 1);
  EXPECT_EQ(step.basis, StepBasis::untraced);
  EXPECT_NEAR(step.time_us, kPlainStepUs, 0.1);
  EXPECT_NEAR(step.idle_time_us, kPlainStepUs - 8, 0.1);
  EXPECT_NEAR(program.idle_time_us.value() / program.span_us.value(), step.idle_time_us / step.time_us, 0.01);
  const auto loop_us = static_cast<double>(gpu.runs.back().execution.end_ns - gpu.runs[0].execution.start_ns) / 1000;
  EXPECT_NEAR(program.overhead.value().loop_slowdown.value() * 300 * step.time_us / loop_us, 1, 0.05);
  EXPECT_EQ(snapshot.report.runs[0].notes, std::vector<std::string>{});
}

TEST(CallFollower, ALongLoopIsMostlyUntracedAndStillCountedInFull) {
  PretendGpu gpu({});
  gpu.tracing_ns = 6000;
  gpu.used_seconds = 10;
  const auto steps = static_cast<int>(2e6 / kPlainStepUs);
  run_steps(gpu, steps);
  const PretendKernel last{"last"};
  gpu.launch(last);
  const Snapshot snapshot = gpu.finish();
  EXPECT_LT(traced_share(gpu), 0.2);
  EXPECT_TRUE(gpu.runs.back().was_traced);
  EXPECT_EQ(program_in(snapshot).launch_count, std::ssize(gpu.runs));
  EXPECT_NEAR(program_in(snapshot).step.value().count, steps, 3);
  const Timing& timing = snapshot.report.kernels.at(0).observation.timing;
  EXPECT_LT(timing.timed_count.value(), timing.launch_count.value() / 5);
}

TEST(CallFollower, KernelsWhoseTimesChangeAreAllTraced) {
  PretendGpu gpu({.counters = TimingOnly{}});
  gpu.tracing_ns = 50'000;
  std::deque<PretendKernel> kernels;
  for (int step = 0; step < 300; ++step)
    gpu.launch(kernels.emplace_back(PretendKernel{"search", 10'000 + 2000 * (step % 3)}));
  EXPECT_EQ(program_in(gpu.finish()).step.value().basis, StepBasis::traced);
  EXPECT_EQ(traced_share(gpu), 1);
}

TEST(CallFollower, ABenchmarksKernelsAreSampledBeforeItsLoopRests) {
  const Caller product{{"bench.py", 1}, {}, "aten::mm"}, sum{{"bench.py", 2}, {}, "aten::add"};
  const std::vector<PretendKernel> kernels{{.name = "product", .time_ns = 1'400'000, .caller = &product},
                                           {.name = "sum", .time_ns = 500'000, .caller = &sum}};
  PretendGpu gpu({});
  gpu.used_seconds = 10;
  gpu.faults.first_call_ns = 20'000'000;
  for (int round = 0; round < 30; ++round) {
    for (const PretendKernel& kernel : kernels) gpu.launch(kernel);
  }
  const Snapshot snapshot = gpu.finish();
  for (const KernelReport& kernel : snapshot.report.kernels) EXPECT_FALSE(kernel.observation.counters.empty());
}

TEST(CallFollower, NothingRestsAfterAGraph) {
  PretendGpu gpu({});
  gpu.used_seconds = 10;
  gpu.loop_as_graph(kTrainingStep, 1);
  run_steps(gpu, 300);
  EXPECT_EQ(traced_share(gpu), 1);
}

TEST(CallFollower, WorkOutsideTheChosenRangeIsNotIdleTime) {
  PretendGpu gpu({.counters = TimingOnly{}, .nvtx_range = "forward"});
  const PretendKernel forward{"forward", 1'000'000}, backward{"backward", 2'000'000};
  for (int step = 0; step < 20; ++step) {
    gpu.ranges.push(nullptr, "forward");
    gpu.launch(forward);
    gpu.ranges.pop(nullptr);
    gpu.launch(backward);
  }
  EXPECT_NEAR(program_in(gpu.finish()).step.value().time_us, 1000, 5);
}

TEST(CallFollower, CarriesTheLinesOfABackwardPassOverFromAFewSteps) {
  PretendGpu gpu({});
  run_steps(gpu, 200);
  const Snapshot snapshot = gpu.finish();
  EXPECT_LE(gpu.watched_launches, 6 * std::ssize(kTrainingStep));
  const Observation& back = snapshot.report.kernels.at(0).observation;
  ASSERT_EQ(back.callers.size(), 2);
  EXPECT_EQ(std::pair(back.callers[0].line, back.callers[1].line), std::pair(10, 11));
  for (const Caller& caller : back.callers) EXPECT_NEAR(caller.total_us, 400, 1e-6);
}

TEST(CallFollower, AGraphsNodesHaveTheLinesAtWhichTheyWereCaptured) {
  PretendGpu gpu({});
  gpu.loop_as_graph(kTrainingStep, 50);
  const Snapshot snapshot = gpu.finish();
  std::vector<int> lines;
  for (const StepOperation& operation : program_in(snapshot).step.value().operations)
    lines.push_back(operation.caller.value().line);
  EXPECT_EQ(lines, (std::vector{10, 11, 11, 10}));
  EXPECT_EQ(program_in(snapshot).launch_count, 200);
}

}  // namespace
}  // namespace warpbound
