#include "analyzer/profiler/plans/launch_stream.hpp"

#include <algorithm>
#include <utility>

namespace warpbound {
namespace {

constexpr std::size_t kMostRemembered = 1 << 14;
// Layers repeat a model's kernels, so a step of a loop has several launches of each.
constexpr std::int64_t kSteadyAfterLaunchesEach = 4;
constexpr std::int64_t kLaunchesEachInAPeriod = 24;

bool is_first(std::unordered_set<GroupKey>& seen, GroupKey key) {
  return seen.size() < kMostRemembered && seen.insert(key).second;
}

}  // namespace

LaunchStream::Step LaunchStream::add(GroupKey key, GroupKey family) {
  since_new_family_ = is_first(families_, family) ? 0 : since_new_family_ + 1;
  return {is_first(keys_, key), mixed_key(key, std::exchange(previous_, key) + 1)};
}

bool LaunchStream::is_steady() const { return since_new_family_ >= kSteadyAfterLaunchesEach * std::ssize(families_); }

std::int64_t LaunchStream::period() const { return kLaunchesEachInAPeriod * std::ssize(families_); }

}  // namespace warpbound
