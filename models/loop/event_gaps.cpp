#include "models/loop/event_gaps.hpp"

#include <algorithm>

#include "models/base/arithmetic.hpp"

namespace warpbound {
namespace {

double paused_us(const Pauses& pauses, std::int64_t from_ns, std::int64_t to_ns) {
  double sum_us = 0;
  auto pause = pauses.upper_bound(from_ns);
  if (pause != pauses.begin()) --pause;
  for (; pause != pauses.end() && pause->first < to_ns; ++pause)
    sum_us += elapsed_us(std::max(pause->first, from_ns), std::min(pause->second, to_ns));
  return sum_us;
}

bool runs_in_background(const StepEvent& event) {
  return event.is_collective || event.work.kind == WorkKind::upload || event.work.kind == WorkKind::download;
}

}  // namespace

std::int64_t fill_in_times(std::vector<StepEvent>& events, const Pauses& pauses, std::int64_t busy_until_ns) {
  std::vector<StepEvent*> by_start;
  for (StepEvent& event : events) {
    if (event.end_ns > 0) by_start.push_back(&event);
  }
  std::ranges::stable_sort(by_start, {}, &StepEvent::start_ns);
  StepEvent* background = nullptr;
  std::int64_t foreground_until_ns = busy_until_ns;
  for (StepEvent* event : by_start) {
    const std::int64_t idle_from_ns = busy_until_ns > 0 ? busy_until_ns : event->start_ns;
    event->paused_us += paused_us(pauses, idle_from_ns, event->start_ns);
    event->work.gap_us = std::max(0.0, elapsed_us(idle_from_ns, event->start_ns) - event->paused_us);
    event->work.time_us = elapsed_us(event->start_ns, event->end_ns);
    event->work.hidden_us = elapsed_us(event->start_ns, std::min(event->end_ns, idle_from_ns));
    busy_until_ns = std::max(idle_from_ns, event->end_ns);
    // Where kernels run beside a collective or a transfer, it is that one which is hidden.
    if (runs_in_background(*event)) {
      if (background == nullptr || event->end_ns > background->end_ns) background = event;
      continue;
    }
    const double behind_kernels_us = elapsed_us(event->start_ns, std::min(event->end_ns, foreground_until_ns));
    const double moved_us =
        background != nullptr ? std::min(event->work.hidden_us - behind_kernels_us, background->busy_us()) : 0;
    if (moved_us > 0) {
      event->work.hidden_us -= moved_us;
      background->work.hidden_us += moved_us;
    }
    foreground_until_ns = std::max(foreground_until_ns, event->end_ns);
  }
  return busy_until_ns;
}

std::vector<PlacedRest> take_out_rests(std::vector<StepEvent>& events) {
  std::vector<PlacedRest> rests;
  for (auto event = events.begin(); event != events.end(); ++event) {
    if (event->rest == nullptr) continue;
    const Rest& rest = *event->rest;
    double span_us = std::max(rest.length_us, rest.busy_us);
    const auto next = std::find_if(event, events.end(), [](const StepEvent& each) { return each.end_ns > 0; });
    if (next != events.end()) {
      // What ends a rest early may come after a wait of the program's own.
      span_us = rest.is_whole ? next->work.gap_us : std::min(span_us, next->work.gap_us);
      next->work.gap_us -= span_us;
      next->is_disturbed = true;
    }
    event->work.time_us = std::min(rest.busy_us, span_us);
    event->work.gap_us = span_us - event->work.time_us;
    event->is_disturbed = next == events.end() || next->paused_us > 0;
    const auto traced_before = static_cast<std::size_t>(event - events.begin()) - rests.size();
    if (event != events.begin()) event->caller = std::prev(event)->caller;
    rests.push_back({std::max<std::size_t>(traced_before, 1) - 1, *event});
  }
  std::erase_if(events, [](const StepEvent& event) { return event.rest != nullptr; });
  return rests;
}

}  // namespace warpbound
