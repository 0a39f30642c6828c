#include "models/program/timeline.hpp"

#include <gtest/gtest.h>

namespace warpbound {
namespace {

// Lays work end to end on one GPU.
class Script {
 public:
  Script& wait(int time_us) {
    now_ns_ += std::int64_t{1000} * time_us;
    return *this;
  }
  Script& kernel(int time_us, std::optional<std::uint32_t> graph_launch = {}) {
    const std::int64_t start_ns = now_ns_;
    timeline_.add_kernel(0, start_ns, wait(time_us).now_ns_, graph_launch);
    return *this;
  }
  Script& copy(CopyDirection direction) {
    const std::int64_t start_ns = now_ns_;
    const CopyKind kind = direction == CopyDirection::on_device ? CopyKind::plain : CopyKind::pinned;
    timeline_.add_copy(0, start_ns, wait(1).now_ns_, {.direction = direction, .bytes = 4, .kind = kind});
    return *this;
  }
  Script& pause(int time_us) {
    const std::int64_t start_ns = now_ns_;
    timeline_.add_pause(0, start_ns, wait(time_us).now_ns_);
    return *this;
  }

  [[nodiscard]] GapsByKind gaps() const {
    ProgramSummary summary;
    timeline_.summarize(summary);
    double total_us = 0;
    for (const Gaps& each : summary.gaps->values) total_us += each.time_us;
    EXPECT_EQ(total_us, summary.idle_time_us);
    return *summary.gaps;
  }

 private:
  Timeline timeline_;
  std::int64_t now_ns_ = 0;
};

TEST(Timeline, FindsIdleTimeAndOverlapInAnyOrder) {
  Timeline timeline;
  timeline.add_kernel(0, 10'000, 14'000, std::nullopt);
  timeline.add_pause(0, 14'000, 19'000);
  timeline.add_kernel(0, 20'000, 21'000, std::nullopt);
  timeline.add_copy(0, 3000, 6000, {.direction = CopyDirection::to_device, .pageable = true, .bytes = 64});
  timeline.add_kernel(0, 1000, 4000, std::nullopt);
  timeline.add_kernel(1, 0, 2000, std::nullopt);
  ProgramSummary summary;
  timeline.summarize(summary);
  EXPECT_EQ(summary.idle_time_us, 4 + 1);
  EXPECT_EQ(summary.span_us, 15 + 2);
  ASSERT_EQ(summary.transfers.size(), 1U);
  EXPECT_EQ(summary.transfers[0].overlapped_us, 1);
}

TEST(Timeline, TellsLaunchingFromLongWaitsInALongRun) {
  Script script;
  script.wait(500).kernel(5).wait(300'000);
  for (int launch = 0; launch < 100'000; ++launch) script.kernel(5).wait(20);
  const GapsByKind gaps = script.gaps();
  EXPECT_EQ(gaps[GapKind::eager_launch].count, 99'999);
  EXPECT_EQ(gaps[GapKind::eager_launch].time_us, 20 * 99'999);
  EXPECT_EQ(gaps[GapKind::long_wait].time_us, 300'000);
}

TEST(Timeline, TellsAGraphsGapsApart) {
  Script script;
  script.kernel(5).wait(40).kernel(5);
  for (const std::uint32_t launch : {7, 8, 9})
    script.wait(30).kernel(50, launch).wait(2).kernel(50, launch).wait(1).kernel(3, launch);
  const GapsByKind gaps = script.wait(25).kernel(5).gaps();
  EXPECT_EQ(gaps[GapKind::warm_up].time_us, 40);
  EXPECT_EQ(gaps[GapKind::graph_launch].time_us, 3 * 30);
  EXPECT_EQ(gaps[GapKind::graph_node].time_us, 3 * 2);
  EXPECT_EQ(gaps[GapKind::tiny_graph_node].time_us, 3 * 1);
  EXPECT_EQ(gaps[GapKind::eager_launch].time_us, 25);
}

TEST(Timeline, AnEagerProgramThatEndsWithAGraphWasNotWarmingUp) {
  Script script;
  for (int launch = 0; launch < 10; ++launch) script.wait(20).kernel(5);
  EXPECT_EQ(script.kernel(5, 1).gaps()[GapKind::eager_launch].count, 9);
}

TEST(Timeline, FollowsGraphsThatRunTogether) {
  const GapsByKind gaps = Script().kernel(50, 1).wait(9).kernel(50, 2).wait(1).kernel(50, 1).gaps();
  EXPECT_EQ(gaps[GapKind::graph_launch].time_us, 9);
  EXPECT_EQ(gaps[GapKind::graph_node].time_us, 1);
}

TEST(Timeline, LeavesTheProfilersPausesOutOfGaps) {
  const GapsByKind gaps = Script().kernel(5).wait(4).pause(50'000).wait(6).kernel(5).gaps();
  EXPECT_EQ(gaps[GapKind::eager_launch].time_us, 10);
  EXPECT_EQ(gaps[GapKind::long_wait].count, 0);
}

TEST(Timeline, AFillGoesWithTheNextKernelAndACopyToTheHostDoesNot) {
  Script script;
  script.kernel(50, 1).wait(2).copy(CopyDirection::on_device).wait(3).kernel(50, 1);
  const GapsByKind gaps = script.wait(7).copy(CopyDirection::to_host).gaps();
  EXPECT_EQ(gaps[GapKind::graph_node].time_us, 5);
  EXPECT_EQ(gaps[GapKind::copy].time_us, 7);
}

}  // namespace
}  // namespace warpbound
