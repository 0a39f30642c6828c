#include <gtest/gtest.h>

#include "tests/analyzer/simulator/ptx_launch.hpp"

namespace warpbound {
namespace {

void expect_trust(const PtxLaunch& launch, Trust trust, std::string_view words) {
  const Simulation simulation = launch.simulated();
  EXPECT_EQ(name_of(simulation.trust), name_of(trust));
  EXPECT_PRED2(contains, join(simulation.assumptions, " "), words);
  EXPECT_EQ(simulation.counters.empty(), trust == Trust::none);
}

TEST(BadKernels, AnAccessOutsideItsBufferNamesThreadLineAndArgument) {
  EXPECT_EQ((PtxLaunch{.body = load_at("%i"), .grid = {1000, 1, 1}, .elements = 31'990}.fault()),
            "line 10 of the PTX: thread (22, 0, 0) of block (999, 0, 0) reads 4 bytes out of bounds, at offset 127,960 "
            "of argument 1, which has 127,960 bytes");
  EXPECT_PRED2(contains, PtxLaunch{"st.global.u32 [%b+-4], 0;"}.fault(),
               "writes 4 bytes out of bounds, at offset -4 of argument 2");
  EXPECT_PRED2(contains, PtxLaunch{"ld.global.v2.u32 {%r1, %r2}, [%a+4];"}.fault(),
               "reads 8 bytes misaligned, at offset 4 of argument 1");
  EXPECT_PRED2(contains, PtxLaunch{"ld.shared.u32 %r1, [tile+8192];"}.fault(), "offset 8,192 of shared memory");
  EXPECT_PRED2(contains, PtxLaunch{"ld.u32 %r1, [0];"}.fault(), "address 0, which is in no buffer");
}

TEST(BadKernels, EndlessLoops) {
  for (const std::string body :
       {"L: bra L;", "mov.u32 %r1, 1; L: add.u32 %r1, %r1, 2; setp.ne.u32 %p1, %r1, 100; @%p1 bra L;",
        "mov.u32 %r1, 7; L: shr.u32 %r1, %r1, 1; setp.ne.u32 %p1, %r1, 9; @%p1 bra L;"})
    EXPECT_PRED2(contains, PtxLaunch{body}.fault(),
                 "line 10 of the PTX: thread (0, 0, 0) of block (0, 0, 0) is in an endless loop");
}

TEST(BadKernels, LoopsThatWouldTakeAgesGiveNoTime) {
  std::string body;
  for (const char* counter : {"1", "2", "3"}) {
    body = replace_all(concat("mov.u64 %d#, 0; L#: add.u64 %d#, %d#, 1;", body,
                              "setp.lt.u64 %p#, %d#, 0x1000000000000000; @%p# bra L#;"),
                       "#", counter);
  }
  expect_trust({body}, Trust::none, "as good as endless");
}

TEST(BadKernels, ALoopThatCountsDownPastZeroEnds) {
  const PtxLaunch launch{"mov.u32 %r1, 99999; L:" + load_at("%t") +
                         "sub.u32 %r1, %r1, 1; setp.le.u32 %p1, %r1, 99999; @%p1 bra L;"};
  EXPECT_DOUBLE_EQ(launch.count(Counter::global_load_requests), 100'000);
}

TEST(BadKernels, BarriersThatNotAllReach) {
  const std::string parting = "setp.lt.u32 %p1, %t, 16; @%p1 bra OTHER;";
  EXPECT_PRED2(contains, PtxLaunch{parting + "bar.sync 0; ret;\nOTHER: bar.sync 1;"}.fault(),
               "waits forever at a barrier that not all threads reach");
  EXPECT_EQ(
      PtxLaunch{parting + "bar.sync 0;\nOTHER: st.global.u32 [%a], 1;"}.fault(),
      "line 10 of the PTX: not all threads reach this barrier: thread (0, 0, 0) of block (0, 0, 0) goes around it");
  expect_trust({parting + "bar.sync 0; st.global.u32 [%a], 1; OTHER:"}, Trust::partial,
               "without reaching the barrier at line 10");
  expect_trust({parting + "bar.sync 0; ret;\nOTHER: bar.sync 0;"}, Trust::weak, "others wait at a different one");
}

TEST(BadKernels, AWaitForAnotherBlockIsAGapAndOneThatNoBlockEndsIsNotFollowed) {
  const std::string wait =
      "L: ld.volatile.global.u32 %r1, [%a]; setp.lt.u32 %p1, %r1, 64; @%p1 bra L; st.global.u32 [%b], 1;";
  const PtxLaunch meeting{.body = "red.global.add.u32 [%a], 1;" + wait, .grid = {2, 1, 1}};
  expect_trust(meeting, Trust::partial, "At line 10 of the PTX a block waits for others");
  EXPECT_EQ(meeting.count(Counter::global_load_requests), 2);
  EXPECT_EQ(meeting.count(Counter::global_store_requests), 2);
  expect_trust({.body = wait, .grid = {2, 1, 1}}, Trust::none,
               "At line 10 of the PTX, thread (0, 0, 0) of block (0, 0, 0) waits for another block or the host");
}

TEST(BadKernels, AFaultAfterAMadeUpValueIsNotTheKernels) {
  expect_trust({"mov.u32 %r1, %clock; shl.b32 %r1, %r1, 20;" + load_at("%r1")}, Trust::none,
               "a fault that may come from that");
}

TEST(BadKernels, ALockWithinAWarpIsNoDeadlock) {
  const PtxLaunch launch{
      "L: atom.shared.cas.b32 %r1, [tile], 0, 1; setp.ne.u32 %p1, %r1, 0; @%p1 bra L;"
      "st.global.u32 [%a], 1; atom.shared.exch.b32 %r1, [tile], 0;"};
  EXPECT_EQ(launch.count(Counter::global_store_requests), 32);
}

TEST(BadKernels, ALockBetweenBlocksLowersTheTrust) {
  expect_trust({.body = "L: atom.global.cas.b32 %r1, [%a], 0, 1; setp.ne.u32 %p1, %r1, 0; @%p1 bra L;"
                        "atom.global.exch.b32 %r1, [%a], 0;",
                .grid = {64, 1, 1},
                .block = {1, 1, 1}},
               Trust::weak, "none waits for another at the compare-and-swap at line 10");
}

TEST(BadKernels, EndlessRecursionTrapsAndMissingCode) {
  EXPECT_PRED2(contains, (PtxLaunch{.body = "call f;", .declarations = ".func f() { call f; ret; }"}.fault()),
               "overflows its stack");
  EXPECT_PRED2(contains, PtxLaunch{"setp.eq.u32 %p1, %t, 5; @%p1 trap;"}.fault(),
               "thread (5, 0, 0) of block (0, 0, 0) traps");
  expect_trust({.body = "call f;", .declarations = ".extern .func f();"}, Trust::none,
               "calls f, whose code is not in the PTX");
}

TEST(BadKernels, NothingIsSkippedSilently) {
  const std::string video = "vmad.u32.u32.u32 %r1, %t, %t, %t;";
  expect_trust({video}, Trust::weak, "does not cover vmad.u32.u32.u32 at line 10");
  expect_trust({video + load_at("%r1")}, Trust::none, "does not cover vmad.u32.u32.u32 at line 10");
  expect_trust({"add.novel.u32 %r1, %t, 1;"}, Trust::weak, "does not cover add.novel.u32");
  expect_trust({"mov.u32 %r1, %clock; and.b32 %r1, %r1, 7;" + load_at("%r1")}, Trust::weak,
               "%clock at line 10 of the PTX is not known");
  expect_trust({"mov.u32 %r1, %clock; st.global.u32 [%a], %r1;"}, Trust::full, "");
}

TEST(BadKernels, AnUnknownValueMayChooseAmongArithmeticButThenSpreadsToItsResults) {
  const auto skipping = [](const std::string& test, const std::string& code) {
    return concat("mov.u32 %r1, %clock; mov.u32 %r2, 0; setp.", test, ".u32 %p1, %r1, 7; @%p1 bra JOIN;", code,
                  "JOIN:");
  };
  for (const char* test : {"eq", "ne"}) {
    const std::string choice = skipping(test, "mov.u32 %r2, 1;");
    expect_trust({choice + "st.global.u32 [%a], %r2;"}, Trust::partial, "chooses among a few instructions");
    expect_trust({choice + load_at("%r2")}, Trust::weak, "an address or a branch depends on it");
    expect_trust({skipping(test, "st.global.u32 [%a], 1;")}, Trust::weak, "an address or a branch depends on it");
  }
}

TEST(BadKernels, TritonsClampAndBlackwellsExtremesAreComputed) {
  for (const auto& [code, result] : {std::pair{"min.xorsign.abs.f32 %r2, -7.0, 2.0;", "-2.0"},
                                     {"max.xorsign.abs.f32 %r2, -7.0, -2.0;", "7.0"},
                                     {"max.f32 %r2, -7.0, -2.0, -1.0;", "-1.0"},
                                     {"max.f32 %r2, -7.0, -2.0;", "-2.0"},
                                     {"redux.sync.max.f32 %r2, %r1, -1;", "11.0"},
                                     {"redux.sync.min.f32 %r2, %r1, -1;", "-20.0"},
                                     {"redux.sync.max.abs.f32 %r2, %r1, -1;", "20.0"}}) {
    const PtxLaunch launch{concat("cvt.rn.f32.u32 %r1, %t; sub.f32 %r1, %r1, 20.0;", code, "setp.eq.f32 %p1, %r2, ",
                                  result, "; @%p1 st.global.u32 [%a], 1; @!%p1 trap;")};
    EXPECT_EQ(launch.fault(), "no fault: ") << code;
  }
}

}  // namespace
}  // namespace warpbound
