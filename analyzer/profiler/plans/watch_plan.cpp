#include "analyzer/profiler/plans/watch_plan.hpp"

#include <algorithm>
#include <utility>

namespace warpbound {
namespace {

constexpr std::size_t kMostPlaces = 1 << 16;
constexpr std::int64_t kLeastQuietCalls = 8;
// A program with changing shapes never settles. It is watched for this many calls, and then for one in fifty.
constexpr std::int64_t kFreeCalls = 100'000;
constexpr std::int64_t kOneCallIn = 50;

}  // namespace

bool WatchPlan::add(std::uint64_t place) {
  ++calls_;
  if (last_seen_.size() == kMostPlaces) last_seen_.clear();
  const std::int64_t last = std::exchange(last_seen_[place], calls_);
  if (last == 0) {
    last_new_ = calls_;
    period_ = 0;
    is_settled_ = false;
  } else if (!is_settled_) {
    period_ = std::max(period_, calls_ - last);
    is_settled_ = calls_ - last_new_ >= 2 * period_ + kLeastQuietCalls;
  }
  watched_calls_ += is_due() ? 1 : 0;
  return last == 0;
}

bool WatchPlan::is_due() const { return !is_settled_ && watched_calls_ < kFreeCalls + calls_ / kOneCallIn; }

}  // namespace warpbound
