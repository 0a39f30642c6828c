#include "analyzer/profiler/plans/watch_plan.hpp"

#include <algorithm>
#include <utility>

namespace warpbound {
namespace {

constexpr std::size_t kMostPlaces = 1 << 16;
constexpr std::int64_t kLeastQuietCalls = 8;
// New shapes are watched for this many steps, once in that many.
constexpr std::int64_t kStepsWatched = 4;
constexpr std::int64_t kStepsBetween = 200;

}  // namespace

bool WatchPlan::Recurrence::add(std::uint64_t hash, std::int64_t call) {
  if (last_seen.size() == kMostPlaces) last_seen.clear();
  const std::int64_t last = std::exchange(last_seen[hash], call);
  if (last == 0) {
    last_new = call;
    period = 0;
    is_settled = false;
  } else if (!is_settled) {
    period = std::max(period, call - last);
    is_settled = call - last_new >= 2 * period + kLeastQuietCalls;
  }
  return last == 0;
}

bool WatchPlan::add(std::uint64_t place, std::uint64_t family) {
  const bool was_settled = places_.is_settled;
  const bool is_new = places_.add(place, ++calls_);
  families_.add(family, calls_);
  if (is_new && families_.is_settled && calls_ >= next_watch_) {
    watched_until_ = calls_ + kStepsWatched * families_.period;
    next_watch_ = calls_ + kStepsBetween * families_.period;
  }
  // The shapes on which it has settled may have come while nothing was watched.
  if (places_.is_settled && !was_settled && calls_ - last_unwatched_ < 2 * places_.period)
    watched_until_ = calls_ + 2 * places_.period;
  if (!is_due()) last_unwatched_ = calls_;
  return is_new;
}

}  // namespace warpbound
