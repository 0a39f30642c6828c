#include "analyzer/recorder/burst_queue.hpp"

namespace warpbound {

void BurstQueue::begin(std::int64_t start_ns) { bursts_.push_back({start_ns}); }

void BurstQueue::end(std::int64_t end_ns, std::uint32_t last_call) {
  bursts_.back().end_ns = end_ns;
  bursts_.back().last_call = last_call;
}

void BurstQueue::fill(std::vector<Sample> samples) { bursts_.back().samples = std::move(samples); }

void BurstQueue::add_work(std::int64_t start_ns, std::int64_t end_ns, std::optional<GroupPlace> place) {
  for (Burst& burst : bursts_) {
    if (end_ns <= burst.start_ns || start_ns >= burst.end_ns.value_or(end_ns)) continue;
    burst.work.push_back({start_ns, end_ns});
    if (place) burst.work.back().owner = burst.owners.try_emplace(*place, burst.owners.size()).first->second;
  }
}

int BurstQueue::settle(LaunchGroups& groups, const std::function<bool(std::uint32_t)>& has_records) {
  // Behind a kernel that runs on and on, samples would pile up. What it did is in them, so they are dropped.
  constexpr std::size_t most_waiting = 12;
  while (bursts_.size() > most_waiting) bursts_.erase(bursts_.begin() + most_waiting / 2);

  int settled = 0;
  for (; !bursts_.empty() && bursts_.front().samples && has_records(bursts_.front().last_call); bursts_.pop_front()) {
    Burst& burst = bursts_.front();
    const std::vector<SampledWork> shares = share_out(*burst.samples, std::move(burst.work), burst.owners.size());
    for (const auto& [place, owner] : burst.owners) groups.add_samples(place, shares[owner]);
    ++settled;
  }
  return settled;
}

}  // namespace warpbound
