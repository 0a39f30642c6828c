#include "analyzer/profiler/recorder/open_ranges.hpp"

#include <algorithm>

namespace warpbound {
namespace {

// A program that never ends its ranges must not fill the memory.
constexpr std::size_t kMostOpenRanges = 4096;
constexpr std::size_t kMostNamesOfALaunch = 32;
constexpr std::size_t kLongestRangeName = 200;

}  // namespace

int OpenRanges::push(const void* domain, std::string name) {
  name.resize(std::min(name.size(), kLongestRangeName));
  const std::lock_guard lock(mutex_);
  known_names_.clear();
  std::vector<Range>& stack = stacks_[std::this_thread::get_id()];
  if (stack.size() == kMostOpenRanges) stack.erase(stack.begin());
  stack.push_back({domain, std::move(name)});
  return static_cast<int>(
             std::count_if(stack.begin(), stack.end(), [&](const Range& range) { return range.domain == domain; })) -
         1;
}

int OpenRanges::pop(const void* domain) {
  const auto is_in_domain = [&](const Range& range) { return range.domain == domain; };
  const std::lock_guard lock(mutex_);
  known_names_.clear();
  const auto own = stacks_.find(std::this_thread::get_id());
  if (own == stacks_.end()) return -1;
  std::vector<Range>& stack = own->second;
  const int depth = static_cast<int>(std::count_if(stack.begin(), stack.end(), is_in_domain)) - 1;
  if (depth >= 0) stack.erase(std::find_if(stack.rbegin(), stack.rend(), is_in_domain).base() - 1);
  if (stack.empty()) stacks_.erase(own);
  return depth;
}

std::uint64_t OpenRanges::start(std::string name) {
  name.resize(std::min(name.size(), kLongestRangeName));
  const std::lock_guard lock(mutex_);
  known_names_.clear();
  if (started_.size() == kMostOpenRanges) started_.erase(started_.begin());
  started_.emplace(++last_id_, std::move(name));
  return last_id_;
}

void OpenRanges::end(std::uint64_t id) {
  const std::lock_guard lock(mutex_);
  known_names_.clear();
  started_.erase(id);
}

RangeNames OpenRanges::names() {
  const std::lock_guard lock(mutex_);
  if (stacks_.empty() && started_.empty()) return nullptr;
  const bool has_own = stacks_.contains(std::this_thread::get_id());
  RangeNames& known = known_names_[has_own ? std::this_thread::get_id() : std::thread::id()];
  if (known) return known;

  std::vector<std::string> names;
  const auto add = [&](const std::string& name) {
    if (!name.empty() && names.size() < kMostNamesOfALaunch &&
        std::find(names.begin(), names.end(), name) == names.end())
      names.push_back(name);
  };
  for (const auto& [thread, stack] : stacks_) {
    if (has_own && thread != std::this_thread::get_id()) continue;
    for (const Range& range : stack) add(range.name);
  }
  for (const auto& entry : started_) add(entry.second);
  return known = std::make_shared<const std::vector<std::string>>(std::move(names));
}

bool OpenRanges::is_open(const std::string& name) {
  const std::string_view wanted = std::string_view(name).substr(0, kLongestRangeName);
  const std::lock_guard lock(mutex_);
  for (const auto& entry : stacks_) {
    if (std::any_of(entry.second.begin(), entry.second.end(), [&](const Range& range) { return range.name == wanted; }))
      return true;
  }
  return std::any_of(started_.begin(), started_.end(), [&](const auto& entry) { return entry.second == wanted; });
}

}  // namespace warpbound
