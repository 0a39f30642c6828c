#include "analyzer/profiler/plans/sampling_plan.hpp"

#include <gtest/gtest.h>

#include <vector>

#include "analyzer/profiler/plans/launch_window_plan.hpp"

namespace warpbound {
namespace {

constexpr std::int64_t kSecondNs = 1'000'000'000;

// The starts of the windows on a GPU that is always busy.
std::vector<std::int64_t> windows_in(int seconds, bool always_new) {
  SamplingPlan plan;
  std::vector<std::int64_t> starts;
  for (std::int64_t now_ns = kSecondNs; now_ns < (seconds + 1) * kSecondNs; now_ns += 5'000'000) {
    if (always_new) plan.saw_new_kernel();
    if (!plan.allows_window(now_ns, always_new)) continue;
    starts.push_back(now_ns - kSecondNs);
    plan.add_window(now_ns, now_ns + SamplingPlan::kWindowNs);
    now_ns += 25 * SamplingPlan::kWindowNs;
  }
  return starts;
}

TEST(SamplingPlan, SpreadsWindowsOverALongRunAndThinsThemOut) {
  const std::vector<std::int64_t> starts = windows_in(600, false);
  const auto between = [&](int from, int to) {
    return std::count_if(starts.begin(), starts.end(),
                         [&](std::int64_t start) { return start >= from * kSecondNs && start < to * kSecondNs; });
  };
  EXPECT_GE(between(0, 3), 6);
  EXPECT_GE(between(570, 600), 1);
  EXPECT_LT(between(300, 600), 20);
}

using Request = LaunchWindowPlan::Request;

TEST(LaunchWindowPlan, ASmallProgramWaitsForEveryNewKernelButAFrameworkHardly) {
  for (const bool is_long_running : {false, true}) {
    LaunchWindowPlan plan(true, is_long_running);
    int waits = 0;
    for (GroupKey key = 0; key < 20; ++key) {
      if (plan.request_for(key, true, LaunchWindowPlan::Kind::large, 0.1 * waits) != Request::wait) continue;
      plan.add_wait(0.1);
      ++waits;
    }
    EXPECT_EQ(waits, is_long_running ? 3 : 20);  // The first is for the set-up, and is free.
  }
}

TEST(LaunchWindowPlan, AModelsKernelsWaitOnlyBrieflyAndItsFillsNever) {
  using enum LaunchWindowPlan::Kind;
  LaunchWindowPlan plan(true, false);
  EXPECT_EQ(plan.request_for(1, true, filling, 0), Request::none);
  EXPECT_EQ(plan.request_for(2, true, of_model, 0), Request::wait);
  EXPECT_EQ(plan.request_for(3, true, of_model, 0), Request::wait);
  plan.add_wait(0.2);
  for (int launch = 0; launch < 100; ++launch)
    EXPECT_EQ(plan.request_for(4, launch == 0, of_model, 0.2), Request::none);
}

TEST(LaunchWindowPlan, ABenchmarksLoopAwaitsSamplesUntilARoundHasPassedWithThem) {
  LaunchWindowPlan plan(true, true);
  plan.request_for(1, true, LaunchWindowPlan::Kind::large, 0);
  plan.request_for(2, true, LaunchWindowPlan::Kind::large, 0);
  plan.add_launch(2, false);
  EXPECT_FALSE(plan.awaits_samples());
  for (int launch = 0; launch < 100; ++launch) plan.add_launch(2, true);
  EXPECT_TRUE(plan.awaits_samples());
  plan.was_sampled(2);
  for (int launch = 0; launch <= kSmallLoopCalls; ++launch) {
    EXPECT_TRUE(plan.awaits_samples());
    plan.add_launch(2, true);
  }
  EXPECT_FALSE(plan.awaits_samples());
}

// How many launches of a loop over this many missed kernels pass before one waits; 0 if none does.
int launches_until_a_wait(GroupKey kernels) {
  LaunchWindowPlan plan(true, true);
  plan.request_for(kernels, true, LaunchWindowPlan::Kind::large, 0);
  for (int launch = 0; launch < 2000; ++launch) {
    if (plan.request_for(launch % kernels, static_cast<GroupKey>(launch) < kernels, LaunchWindowPlan::Kind::large, 5) ==
        Request::wait)
      return launch;
  }
  return 0;
}

TEST(LaunchWindowPlan, AMissedKernelInALoopOfItsOwnWaitsAndOneOfALongStepDoesNot) {
  EXPECT_EQ(launches_until_a_wait(1), 4);
  EXPECT_EQ(launches_until_a_wait(20), 640);
  EXPECT_EQ(launches_until_a_wait(50), 0);
}

TEST(SamplingPlan, EndlessNewKernelsCannotKeepACoreBusy) {
  const double reading_s =
      25.0 * static_cast<double>(windows_in(600, true).size()) * SamplingPlan::kWindowNs / kSecondNs;
  EXPECT_LT(reading_s, 0.12 * 600);
}

}  // namespace
}  // namespace warpbound
