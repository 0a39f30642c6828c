#include "models/program/sampling_plan.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace warpbound {
namespace {

// Windows of a burst lie this far apart, so that together they see all parts of a step of some tens of milliseconds.
constexpr std::int64_t kBetweenWindowsNs = 2'300'000;
// A burst is read when no window has followed for this long, or when its first is this old.
constexpr std::int64_t kQuietNs = 40'000'000;
constexpr std::int64_t kOldestBurstNs = 250'000'000;
constexpr int kBurstsInARow = 6;
constexpr double kFirstPauseNs = 5e8;
constexpr double kLongestPauseNs = 2e10;
// A program that never stops showing new kernels gets this many bursts, and then about a tenth of a core for more.
constexpr double kMostBursts = 40;
constexpr double kBurstsPerSecond = 0.3;

}  // namespace

double SamplingPlan::credit_at(std::int64_t now_ns) const {
  return kMostBursts -
         std::max(0.0, spent_bursts_ - kBurstsPerSecond * static_cast<double>(now_ns - last_read_ns_) / 1e9);
}

bool SamplingPlan::allows_window(std::int64_t now_ns, bool for_new_kernel) const {
  if (room_in_burst_ns() < kWindowNs / 2 || credit_at(now_ns) < 1) return false;
  if (for_new_kernel) return true;
  if (has_windows()) return now_ns - last_end_ns_ >= kBetweenWindowsNs;
  const int beyond = bursts_since_new_ - kBurstsInARow;
  return beyond < 0 ||
         static_cast<double>(now_ns - last_read_ns_) >= std::min(kLongestPauseNs, std::ldexp(kFirstPauseNs, beyond));
}

void SamplingPlan::add_window(std::int64_t start_ns, std::int64_t end_ns) {
  if (!has_windows()) first_start_ns_ = start_ns;
  sampled_ns_ += std::max<std::int64_t>(1, end_ns - start_ns);
  last_end_ns_ = end_ns;
}

bool SamplingPlan::should_read(std::int64_t now_ns) const {
  return has_windows() && (room_in_burst_ns() < kWindowNs / 2 || now_ns - last_end_ns_ >= kQuietNs ||
                           now_ns - first_start_ns_ >= kOldestBurstNs);
}

std::int64_t SamplingPlan::end_burst(std::int64_t now_ns) {
  spent_bursts_ = kMostBursts - credit_at(now_ns) + static_cast<double>(sampled_ns_) / kBurstNs;
  last_read_ns_ = now_ns;
  ++bursts_since_new_;
  return std::exchange(sampled_ns_, 0);
}

}  // namespace warpbound
