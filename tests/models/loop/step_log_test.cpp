#include "models/loop/step_log.hpp"

#include <gtest/gtest.h>

#include "models/loop/step_model.hpp"

namespace warpbound {
namespace {

// Makes the events of one stream, in microseconds.
struct EventMaker {
  StepLog log;
  std::uint32_t calls = 0;
  std::int64_t now_ns = 1'000'000;

  void run(std::uint64_t signature, int gap_us, int time_us, std::uint64_t shape = 0) {
    const std::int64_t start_ns = now_ns + std::int64_t{1000} * gap_us;
    now_ns = start_ns + std::int64_t{1000} * time_us;
    log.add({.call = ++calls,
             .signature = signature,
             .identity = 1000 * signature + shape,
             .start_ns = start_ns,
             .end_ns = now_ns});
  }

  void loop(int steps, std::uint64_t first = 1) {
    for (int step = 0; step < steps; ++step) {
      run(first, 20, 100);
      run(first + 1, 0, 80);
    }
  }

  [[nodiscard]] ProgramSummary summary() const {
    ProgramSummary program{.overhead = Overhead{}};
    std::vector<GroupRow> rows;
    log.summarize(program, rows);
    return program;
  }
};

TEST(StepLog, StartUpAndASlowFirstStepAreNoPartOfTheStep) {
  EventMaker events;
  events.run(9, 0, 500);
  events.run(1, 300'000, 100);
  events.run(2, 200'000, 80);
  events.loop(30);
  const Step step = events.summary().step.value();
  EXPECT_EQ(step.count, 30);
  EXPECT_DOUBLE_EQ(step.time_us, 200);
  EXPECT_DOUBLE_EQ(step.idle_time_us, 20);
  EXPECT_DOUBLE_EQ(step.startup_us, 500'680);
}

TEST(StepLog, TheProfilersPausesAreItsCostAndNotIdleTime) {
  EventMaker events;
  events.run(9, 0, 1);
  for (int round = 0; round < 10; ++round) {
    events.loop(1);
    events.log.add_pause(events.now_ns, events.now_ns + 3'000'000);
    events.log.add_pause(events.now_ns + 1'000'000, events.now_ns + 2'000'000);
    events.now_ns += 3'000'000;
  }
  events.loop(1);
  const ProgramSummary program = events.summary();
  EXPECT_NEAR(program.idle_time_us.value() / program.span_us.value(), 0.1, 0.01);
  EXPECT_NEAR(program.overhead.value().added_us.value(), 30'000, 1);
  EXPECT_NEAR(program.overhead.value().loop_slowdown.value(), 32'200.0 / 2200, 0.1);
}

TEST(StepLog, WaitsThatOnlySomeStepsHaveAreTheProgramsOwn) {
  EventMaker events;
  events.run(9, 0, 1);
  for (int round = 0; round < 25; ++round) {
    events.loop(3);
    events.run(1, 20, 100);
    events.run(2, 4000, 80);
  }
  const ProgramSummary program = events.summary();
  EXPECT_DOUBLE_EQ(program.step.value().time_us, 1200);
  EXPECT_DOUBLE_EQ(program.step.value().operations.at(1).work.at(0).stall_us, 1000);
  EXPECT_NEAR(program.overhead.value().added_us.value(), 0, 1);
}

TEST(StepLog, TheStepIsThatOfTheLongestPhase) {
  EventMaker events;
  events.loop(40'000);
  for (int step = 0; step < 100'000; ++step) {
    events.run(1, 20, 400);
    events.run(2, 0, 380);
  }
  EXPECT_DOUBLE_EQ(events.summary().step.value().time_us, 800);
}

TEST(StepLog, ACollectiveIsHiddenBehindTheKernelsThatStartAfterIt) {
  EventMaker events;
  for (int step = 0; step < 10; ++step) {
    events.log.add({.call = ++events.calls,
                    .signature = 7,
                    .start_ns = events.now_ns,
                    .end_ns = events.now_ns + 250'000,
                    .is_collective = true});
    events.loop(1);
    events.now_ns += 50'000;
  }
  const Step step = events.summary().step.value();
  EXPECT_DOUBLE_EQ(step.time_us, 250);
  EXPECT_DOUBLE_EQ(step.operations.at(0).work.at(0).hidden_us, 180);
  EXPECT_DOUBLE_EQ(step.operations.at(1).work.at(0).hidden_us, 0);
}

TEST(StepLog, TwoLoopsOfLikeWeightAreNoStep) {
  EventMaker events;
  events.loop(30);
  events.loop(20, 5);
  EXPECT_FALSE(events.summary().step);
}

TEST(StepLog, RoundsOfVeryDifferentWorkAreNoStep) {
  EventMaker events;
  for (int level = 1; level < 20; ++level) events.run(1, 5, level * level);
  EXPECT_FALSE(events.summary().step);
}

TEST(StepLog, ALoopIsFollowedThroughManyChunks) {
  EventMaker events;
  events.loop(70'000);
  EXPECT_NEAR(events.summary().step.value().count, 70'000, 3);
}

TEST(StepLog, ShapesThatGrowAndBeginAnewAreOneStep) {
  EventMaker events;
  for (int round = 0; round < 10 * 12; ++round) {
    events.run(1, 1, 50);
    events.run(2, 1, 10 + 10 * (round % 12), round % 12);
  }
  EXPECT_EQ(events.summary().step.value().operations.size(), 24);
}

TEST(StepModel, AHostThatRunsAheadHidesUntilItMustWait) {
  const std::vector<StepWork> work{{.time_us = 1000, .gap_us = 300, .host_us = 300}, {.kind = WorkKind::wait}};
  const StepModel model(work, 1305);
  std::vector<Turn> turns = model.turns();
  EXPECT_DOUBLE_EQ(model.time_us_of(turns), 1305);
  turns[1].blocks_host = false;
  EXPECT_DOUBLE_EQ(model.time_us_of(turns), 1002);
  turns[0].gpu_us = 10;
  EXPECT_DOUBLE_EQ(model.time_us_of(turns), 300);
}

TEST(StepModel, ScalesAHostThatTracingSlowed) {
  const StepModel model(std::vector<StepWork>(10, {.time_us = 2, .gap_us = 13, .host_us = 15}), 100);
  EXPECT_NEAR(model.turns().front().host_us, 10, 0.05);
}

}  // namespace
}  // namespace warpbound
