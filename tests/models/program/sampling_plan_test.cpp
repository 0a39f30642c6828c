#include "models/program/sampling_plan.hpp"

#include <gtest/gtest.h>

#include <vector>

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
    now_ns += 30 * SamplingPlan::kWindowNs;
  }
  return starts;
}

TEST(SamplingPlan, SpreadsWindowsOverALongRunAndThinsThemOut) {
  const std::vector<std::int64_t> starts = windows_in(600, false);
  const auto between = [&](int from, int to) {
    return std::count_if(starts.begin(), starts.end(),
                         [&](std::int64_t start) { return start >= from * kSecondNs && start < to * kSecondNs; });
  };
  EXPECT_GE(between(0, 2), 8);
  EXPECT_GE(between(570, 600), 1);
  EXPECT_LT(between(300, 600), 20);
}

TEST(SamplingPlan, EndlessNewKernelsCannotKeepACoreBusy) {
  const double reading_s =
      30.0 * static_cast<double>(windows_in(600, true).size()) * SamplingPlan::kWindowNs / kSecondNs;
  EXPECT_LT(reading_s, 0.12 * 600);
}

}  // namespace
}  // namespace warpbound
