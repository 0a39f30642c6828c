#include "analyzer/profiler/recorder/window_queue.hpp"

namespace warpbound {

void WindowQueue::begin(std::int64_t start_ns) { windows_.push_back({start_ns}); }

void WindowQueue::end(std::int64_t end_ns, std::uint32_t last_call) {
  windows_.back().end_ns = end_ns;
  windows_.back().last_call = last_call;
}

void WindowQueue::fill(std::vector<Sample> samples) { windows_.back().samples = std::move(samples); }

void WindowQueue::add_work(std::int64_t start_ns, std::int64_t end_ns, std::optional<GroupPlace> place) {
  for (Window& window : windows_) {
    if (end_ns <= window.start_ns || start_ns >= window.end_ns.value_or(end_ns)) continue;
    window.work.push_back({start_ns, end_ns});
    if (place) window.work.back().owner = window.owners.try_emplace(*place, window.owners.size()).first->second;
  }
}

int WindowQueue::settle(LaunchGroups& groups, const std::function<bool(std::uint32_t)>& has_records) {
  // Windows would pile up behind a kernel that never ends. They cannot be attributed without its record, so some are
  // dropped.
  constexpr std::size_t most_waiting = 12;
  while (windows_.size() > most_waiting) windows_.erase(windows_.begin() + most_waiting / 2);

  int settled = 0;
  for (; !windows_.empty() && windows_.front().samples && has_records(windows_.front().last_call);
       windows_.pop_front()) {
    Window& window = windows_.front();
    const std::vector<SampledWork> shares = share_out(*window.samples, std::move(window.work), window.owners.size());
    for (const auto& [place, owner] : window.owners) groups.add_samples(place, shares[owner]);
    ++settled;
  }
  return settled;
}

}  // namespace warpbound
