#include "analyzer/inputs/traces/host_events.hpp"

#include <algorithm>
#include <numeric>

namespace warpbound {
namespace {

// Of each kind, so that annotations named after every request leave room for the operators.
constexpr int kMostScopeNames = 4096;

// "ProfilerStep#12" gives "ProfilerStep".
std::string_view without_counter(std::string_view name) {
  const std::size_t mark = name.find_last_not_of("0123456789");
  const bool counts = mark != std::string_view::npos && mark > 0 && mark + 1 < name.size() && name[mark] == '#';
  return counts ? name.substr(0, name.find_last_not_of(' ', mark - 1) + 1) : name;
}

}  // namespace

void HostEvents::add_scope(std::uint64_t thread, std::int64_t start_ns, std::int64_t end_ns, std::string_view name,
                           bool is_annotation) {
  name = without_counter(name);
  if (name.empty() || end_ns <= start_ns) return;
  auto entry = ids_.find(name);
  if (entry == ids_.end()) {
    int& count = is_annotation ? annotation_names_ : operator_names_;
    dropped_names_ = dropped_names_ || count == kMostScopeNames;
    if (count == kMostScopeNames) return;
    ++count;
    entry = ids_.emplace(name, static_cast<NameId>(names_.size())).first;
    names_.emplace_back(name);
  }
  events_.add({.thread = thread, .start_ns = start_ns, .end_ns = end_ns, .name = entry->second});
}

void HostEvents::add_call(std::uint64_t thread, std::int64_t start_ns, std::int64_t end_ns, std::int64_t correlation,
                          bool launches_graph) {
  // Its middle is within its operator even where the times are rounded to microseconds.
  const std::int64_t middle_ns = std::midpoint(start_ns, end_ns);
  events_.add({.thread = thread,
               .start_ns = middle_ns,
               .end_ns = middle_ns,
               .correlation = correlation,
               .is_call = true,
               .launches_graph = launches_graph});
}

void HostEvents::place_calls() {
  std::vector<Event> open;
  while (const std::optional<Event> event = events_.next()) {
    std::erase_if(open,
                  [&](const Event& scope) { return scope.thread != event->thread || scope.end_ns <= event->start_ns; });
    if (event->is_call) {
      PlacedCall placed{.correlation = event->correlation, .launches_graph = event->launches_graph};
      for (const Event& scope : open) placed.scopes[placed.depth++] = scope.name;
      calls_.add(placed);
      continue;
    }
    const auto same =
        std::find_if(open.begin(), open.end(), [&](const Event& scope) { return scope.name == event->name; });
    if (same != open.end()) {
      same->end_ns = std::max(same->end_ns, event->end_ns);
    } else if (open.size() < kDeepest) {
      open.push_back(*event);
    }
  }
  placed_ = true;
  next_call_ = calls_.next();
}

HostEvents::Call HostEvents::call(std::int64_t correlation) {
  if (!placed_) place_calls();
  while (next_call_ && next_call_->correlation < correlation) next_call_ = calls_.next();
  if (!next_call_ || next_call_->correlation != correlation) return {};
  Call found{.launches_graph = next_call_->launches_graph};
  for (std::size_t level = 0; level < next_call_->depth; ++level)
    found.scopes.push_back(names_[next_call_->scopes[level]]);
  return found;
}

}  // namespace warpbound
