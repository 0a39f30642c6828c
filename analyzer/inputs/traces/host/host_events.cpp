#include "analyzer/inputs/traces/host/host_events.hpp"
#include "support/regex.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>

namespace warpbound {
namespace {

// Annotations and operators each have this limit, so that an annotation for every request cannot crowd out operators.
constexpr int kMostScopeNames = 4096;

// "ProfilerStep#12" gives "ProfilerStep".
std::string_view without_counter(std::string_view name) {
  const RegexMatch counter = regex_search<R"((?<=[^ ]) *+#\d++$)">(name);
  return counter ? name.substr(0, counter.start()) : name;
}

}  // namespace

void HostEvents::add_scope(std::uint64_t thread, std::int64_t start_ns, std::int64_t end_ns, std::string_view name,
                           bool is_annotation, std::optional<OperatorFacts> facts) {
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
  events_.add({.thread = thread,
               .start_ns = start_ns,
               .end_ns = end_ns,
               .correlation = facts ? facts->sequence : -1,
               .name = entry->second,
               .activity = facts ? callers_.number_of_operator(name, std::move(facts->shapes)) : 0,
               .is_annotation = is_annotation});
}

void HostEvents::add_frame(std::uint64_t thread, std::int64_t start_ns, std::int64_t end_ns, std::string_view name) {
  if (const std::uint32_t activity = callers_.number_of_frame(name); activity != 0)
    events_.add({.thread = thread,
                 .start_ns = start_ns,
                 .end_ns = end_ns,
                 .correlation = -1,
                 .activity = activity,
                 .is_frame = true});
}

void HostEvents::add_call(std::uint64_t thread, std::int64_t start_ns, std::int64_t end_ns, std::int64_t correlation,
                          bool launches_graph) {
  // A call's midpoint lies within its operator even where the times are rounded to microseconds.
  const std::int64_t middle_ns = std::midpoint(start_ns, end_ns);
  events_.add({.thread = thread,
               .start_ns = middle_ns,
               .end_ns = middle_ns,
               .correlation = correlation,
               .is_call = true,
               .launches_graph = launches_graph});
}

bool HostEvents::is_in_backward(std::uint64_t thread, const std::vector<Event>& scopes) const {
  return autograd_threads_.contains(thread) ||
         (!scopes.empty() && names_[scopes.front().name].starts_with("autograd::engine::"));
}

// PyTorch runs backward() on its own threads while the caller waits, so the caller's annotations apply. If several
// threads have annotations open, the caller is unknown and none applies.
std::vector<HostEvents::Event> HostEvents::annotations_around_backward(const Event& call, OpenScopes& open) const {
  std::vector<Event> annotations;
  for (auto entry = open.begin(); entry != open.end();) {
    auto& [thread, scopes] = *entry;
    std::erase_if(scopes, [&](const Event& scope) { return scope.end_ns <= call.start_ns; });
    if (!is_in_backward(thread, scopes) && std::ranges::any_of(scopes, &Event::is_annotation)) {
      if (!annotations.empty()) return {};
      std::ranges::copy_if(scopes, std::back_inserter(annotations), &Event::is_annotation);
    }
    entry = scopes.empty() && thread != call.thread ? open.erase(entry) : std::next(entry);
  }
  return annotations;
}

void HostEvents::place_calls() {
  OpenScopes by_thread;
  while (const std::optional<Event> event = events_.next()) {
    if (has_frames() && event->activity != 0)
      callers_.open(event->thread, event->start_ns, event->end_ns, event->activity, event->correlation);
    if (event->is_frame) continue;
    std::vector<Event>& open = by_thread[event->thread];
    std::erase_if(open, [&](const Event& scope) { return scope.end_ns <= event->start_ns; });
    if (event->is_call) {
      PlacedCall placed{.correlation = event->correlation, .launches_graph = event->launches_graph};
      const auto add = [&](const Event& scope) {
        if (placed.depth < kDeepest &&
            std::count(placed.scopes.begin(), placed.scopes.begin() + placed.depth, scope.name) == 0)
          placed.scopes[placed.depth++] = scope.name;
      };
      if (is_in_backward(event->thread, open))
        std::ranges::for_each(annotations_around_backward(*event, by_thread), add);
      std::ranges::for_each(open, add);
      if (has_frames()) placed.caller = callers_.caller_at(event->thread, event->start_ns);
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
  Call found{.launches_graph = next_call_->launches_graph, .caller = next_call_->caller};
  for (std::size_t level = 0; level < next_call_->depth; ++level)
    found.scopes.push_back(names_[next_call_->scopes[level]]);
  return found;
}

}  // namespace warpbound
