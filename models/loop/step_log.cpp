#include "models/loop/step_log.hpp"

#include <algorithm>
#include <utility>

#include "models/loop/step_timing.hpp"

namespace warpbound {
namespace {

// A chunk holds three steps of 16,000 launches. Its newest events stay for the next, as some records are still to come.
constexpr std::size_t kChunkEvents = 1 << 16;
constexpr std::size_t kKeptEvents = kChunkEvents / 8;
// The loop must be this share of all work, and outweigh other recurring work this many times.
constexpr double kLeastLoopShare = 1.0 / 3;
constexpr double kOutweighsOthers = 4;
constexpr double kFewestSteps = 3;

// Long waits are the program's own. The other gaps are those that tracing stretches, and that rests leave out.
void fit_gaps(GapsByKind& gaps, double rested_us, double idle_time_us) {
  double& long_us = gaps[GapKind::long_wait].time_us;
  long_us = std::clamp(long_us - rested_us, 0.0, idle_time_us);
  double short_us = 0;
  for (const GapKind kind : all_of<GapKind>()) short_us += kind != GapKind::long_wait ? gaps[kind].time_us : 0;
  if (short_us <= 0) long_us = idle_time_us;
  for (const GapKind kind : all_of<GapKind>()) {
    if (kind != GapKind::long_wait && short_us > 0) gaps[kind].time_us *= (idle_time_us - long_us) / short_us;
  }
}

}  // namespace

void StepLog::add(StepEvent event) {
  events_.push_back(std::move(event));
  if (events_.size() < kChunkEvents) return;
  std::ranges::stable_sort(events_, {}, &StepEvent::call);
  std::vector<StepEvent> kept(events_.end() - kKeptEvents, events_.end());
  events_.resize(events_.size() - kKeptEvents);
  add_chunk(std::exchange(events_, std::move(kept)), pauses_, history_);
  std::erase_if(pauses_, [&](const auto& pause) { return pause.second < history_.busy_until_ns; });
}

void StepLog::add_pause(std::int64_t start_ns, std::int64_t end_ns) {
  auto next = pauses_.upper_bound(end_ns);
  for (; next != pauses_.begin() && std::prev(next)->second >= start_ns; next = pauses_.erase(std::prev(next))) {
    start_ns = std::min(start_ns, std::prev(next)->first);
    end_ns = std::max(end_ns, std::prev(next)->second);
  }
  pauses_[start_ns] = end_ns;
}

std::optional<StepLog::SteadyLoop> StepLog::steady_loop(std::uint32_t first_call) const {
  std::vector<StepEvent> latest;
  std::ranges::copy_if(events_, std::back_inserter(latest),
                       [&](const StepEvent& event) { return event.call >= first_call; });
  const std::optional<std::vector<StepEvent>> step = steady_step(std::move(latest), pauses_);
  if (!step) return std::nullopt;
  return SteadyLoop{calls_in(*step), busy_us(*step) + idle_us(*step), most_added_by_tracing_us(*step)};
}

void StepLog::summarize(ProgramSummary& summary, std::vector<GroupRow>& rows) const {
  LoopHistory history = history_;
  add_chunk(events_, pauses_, history);
  const auto largest =
      std::ranges::max_element(history.loops, {}, [](const auto& entry) { return entry.second.weight; });
  const std::size_t kind = largest != history.loops.end() && has_lines(largest->second.typical) ? 1 : 0;
  double others = history.repeated[kind];
  for (auto entry = history.loops.begin(); entry != history.loops.end(); ++entry)
    others += entry != largest && has_lines(entry->second.typical) == (kind == 1) ? entry->second.weight : 0;

  EventTotals own = history.totals;
  if (largest != history.loops.end() && largest->second.steps >= kFewestSteps &&
      largest->second.weight >= std::max(kLeastLoopShare * own.weights[kind], kOutweighsOthers * others)) {
    const LoopRecord& loop = largest->second;
    const Step& step = summary.step.emplace(step_of(loop, summary.overhead.has_value(), rows));
    // Other steps may have had more work than the typical one, which is not the profiler's doing.
    const double work_us =
        loop.totals.busy_us * (step.time_us - step.idle_time_us) / std::max(1e-3, busy_us(loop.typical));
    const double loop_us = work_us + loop.steps * step.idle_time_us;
    own.idle_us += loop.steps * step.idle_time_us - loop.totals.idle_us;
    own.busy_us += work_us - loop.totals.busy_us;
    if (summary.overhead && loop_us > 0) {
      summary.overhead->added_us = history.totals.paused_us + std::max(0.0, loop.totals.span_us() - loop_us);
      summary.overhead->loop_slowdown = std::max(1.0, (loop.totals.span_us() + loop.totals.paused_us) / loop_us);
    }
  }
  // Another tool's trace keeps its own totals.
  if (!summary.overhead || (!summary.step && history.rested_us <= 0)) return;
  summary.span_us = own.span_us();
  summary.idle_time_us = std::max(0.0, own.idle_us);
  if (summary.gaps) fit_gaps(*summary.gaps, history.rested_us, *summary.idle_time_us);
}

}  // namespace warpbound
