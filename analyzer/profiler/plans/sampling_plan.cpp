#include "analyzer/profiler/plans/sampling_plan.hpp"

#include <algorithm>
#include <cmath>

namespace warpbound {
namespace {

// This many windows see nearly all of a step that takes some tens of milliseconds.
constexpr int kWindowsInARow = 6;
constexpr double kFirstPauseNs = 1e9;
constexpr double kLongestPauseNs = 2e10;
// A program that never stops showing new kernels gets this many windows, and then about a tenth of a core for more.
constexpr double kMostWindows = 40;
constexpr double kWindowsPerSecond = 0.2;

}  // namespace

double SamplingPlan::credit_at(std::int64_t now_ns) const {
  return kMostWindows -
         std::max(0.0, spent_windows_ - kWindowsPerSecond * static_cast<double>(now_ns - last_end_ns_) / 1e9);
}

bool SamplingPlan::allows_window(std::int64_t now_ns, bool for_new_kernel) const {
  if (credit_at(now_ns) < 1) return false;
  const int beyond = windows_since_new_ - kWindowsInARow;
  return for_new_kernel || beyond < 0 ||
         static_cast<double>(now_ns - last_end_ns_) >= std::min(kLongestPauseNs, std::ldexp(kFirstPauseNs, beyond));
}

void SamplingPlan::add_window(std::int64_t start_ns, std::int64_t end_ns) {
  spent_windows_ = kMostWindows - credit_at(end_ns) + static_cast<double>(end_ns - start_ns) / kWindowNs;
  last_end_ns_ = end_ns;
  ++windows_since_new_;
}

}  // namespace warpbound
