#include "models/loop/step_log.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "models/loop/loop_finder.hpp"
#include "models/loop/step_model.hpp"

namespace warpbound {
namespace {

// A chunk holds three steps of 16,000 launches. Its newest events stay for the next, as some records are still to come.
constexpr std::size_t kChunkEvents = 1 << 16;
constexpr std::size_t kKeptEvents = kChunkEvents / 8;
constexpr std::size_t kMostLoops = 64;
constexpr std::size_t kMostStepTimes = 512;
// A launch costs the host about this much, so a loop of tiny kernels matters more than their time says.
constexpr double kLaunchWeightUs = 3;
// The loop must be this share of all work, and outweigh other recurring work this many times.
constexpr double kLeastLoopShare = 1.0 / 3;
constexpr double kOutweighsOthers = 4;
constexpr double kFewestSteps = 3;
// CUPTI adds code to every block, which lengthens a block by up to this much. An SM runs at least one, of a hundred.
constexpr double kTracingUsPerBlock = 0.06 / 100;
// Tracing costs the GPU and the host up to this much.
constexpr double kTracingUsPerKernel = 0.25;
constexpr double kTracingUsPerCall = 8;
// On an H100's host, CUPTI takes this long over a launch by being attached, and this much more to trace it. A framework
// asks CUDA many other things for each launch.
constexpr double kAttachedUsPerCall = 0.4;
constexpr double kAttachedUsPerPythonCall = 1.7;
constexpr double kRecordUsPerCall = 0.9;

double in_us(std::int64_t nanoseconds) { return static_cast<double>(std::max<std::int64_t>(0, nanoseconds)) / 1000; }

double weight_of(const StepEvent& event) {
  // In a Python program, work without a line is mostly that of a compiler's threads. In others it is all the work.
  constexpr double without_line = 0.01;
  const double share = event.caller == nullptr ? without_line : event.caller->is_tuning ? 0 : 1;
  return share * (event.busy_us() + kLaunchWeightUs);
}

void keep_latest(std::vector<double>& times_us, double time_us) {
  times_us.push_back(time_us);
  if (times_us.size() > kMostStepTimes) times_us.erase(times_us.begin());
}

// A graph's nodes share a call.
std::int64_t calls_in(StepEvents step) {
  std::int64_t calls = 0;
  for (std::size_t place = 0; place < step.size(); ++place)
    calls += place == 0 || step[place].call != step[place - 1].call ? 1 : 0;
  return calls;
}

// `share` is of the median time on the GPU.
bool has_spread_within(const std::vector<StepEvents>& steps, double share) {
  constexpr double noise_us = 1;
  std::vector<double> times_us;
  for (const StepEvents step : steps) {
    if (std::ranges::none_of(step, &StepEvent::is_disturbed)) times_us.push_back(busy_us(step));
  }
  return times_us.empty() ||
         quantile(times_us, 0.8) - quantile(times_us, 0.2) <= share * quantile(times_us, 0.5) + noise_us;
}

bool has_lines(StepEvents step) {
  return std::ranges::any_of(step, [](const StepEvent& event) { return event.caller != nullptr; });
}

bool has_graph(StepEvents step) {
  return std::ranges::any_of(step, [](const StepEvent& event) { return event.work.in_graph; });
}

// Even in a rest, CUPTI and the profiler are told of every call. `own_us` is the part that the profiler can time.
double unprofiled_us(StepEvents step, double time_us, double own_us) {
  const double callback_us = own_us + (has_lines(step) ? kAttachedUsPerPythonCall : kAttachedUsPerCall);
  std::vector<StepWork> work;
  for (const StepEvent& event : step) work.push_back(event.work);
  const StepModel model(work, time_us);
  std::vector<Turn> turns = model.turns();
  for (Turn& turn : turns) turn.host_us -= turn.host_us > 0 ? callback_us : 0;
  return std::max(model.time_us_of(turns), time_us - callback_us * static_cast<double>(calls_in(step)));
}

double most_added_to_blocks_us(StepEvents events) {
  constexpr double largest_share = 0.1;
  double sum_us = 0;
  for (const StepEvent& event : events)
    sum_us += std::min(kTracingUsPerBlock * static_cast<double>(event.blocks), largest_share * event.busy_us());
  return sum_us;
}

// Takes what tracing added to the blocks out of the kernels' times, as far as the step shows that it did.
void shorten_blocks(std::vector<StepEvent>& step, double excess_us) {
  const double all_us = most_added_to_blocks_us(step);
  if (excess_us <= 0 || all_us <= 0) return;
  for (StepEvent& event : step)
    event.work.time_us -= most_added_to_blocks_us({&event, 1}) * std::min(1.0, excess_us / all_us);
}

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

// Some events in the order of their calls, each with the idle time before it, and their loop.
class StepLog::Chunk {
 public:
  Chunk(std::vector<StepEvent> events, const std::map<std::int64_t, std::int64_t>& pauses, const History& history)
      : events_(std::move(events)), busy_until_ns_(history.busy_until_ns) {
    std::ranges::stable_sort(events_, {}, &StepEvent::call);
    find_gaps(pauses);
    take_out_rests();
    std::vector<LoopItem> items;
    for (const StepEvent& event : events_) items.push_back({event.signature, weight_of(event)});
    for (const auto& [place, rest] : rests_) {
      if (!items.empty()) items[place].weight += weight_of(rest);
    }
    std::set<std::uint64_t> known;
    for (const auto& entry : history.loops) known.insert(entry.first);
    loop_ = find_loop(items, known);
    if (!loop_) return;
    // Where launches change from round to round and then begin anew, as over a growing tensor, that is the step.
    for (std::size_t place = 0; place < items.size(); ++place) items[place].signature = events_[place].identity;
    std::optional<FoundLoop> exact = are_rounds_alike() ? std::nullopt : find_loop(items, known);
    constexpr double as_good = 0.9;
    if (exact && exact->weight >= as_good * loop_->weight) loop_ = std::move(exact);
  }

  [[nodiscard]] std::vector<StepEvents> rounds() const {
    std::vector<StepEvents> all;
    if (!loop_) return all;
    for (const FoundLoop::Round& round : loop_->rounds)
      all.push_back(StepEvents(events_).subspan(round.begin, round.end - round.begin));
    return all;
  }

  void add_to(History& history) const {
    // Where the rounds' times differ by more than this, as over the levels of a search, none stands for the others.
    constexpr double widest_spread = 1;
    const bool has_loop = loop_ && has_spread_within(rounds(), widest_spread) &&
                          (history.loops.size() < kMostLoops || history.loops.contains(loop_->anchor));
    if (has_loop) add_loop(history.loops[loop_->anchor], history.totals.span_us());
    add_repeated_outside(has_loop ? rounds() : std::vector<StepEvents>(), history.repeated);
    history.totals.add(events_);
    for (const auto& [place, rest] : rests_) {
      history.totals.add({&rest, 1});
      history.rested_us += rest.busy_us() + rest.work.gap_us;
    }
    history.busy_until_ns = busy_until_ns_;
  }

 private:
  [[nodiscard]] bool are_rounds_alike() const {
    const std::vector<StepEvents> all = rounds();
    const auto is_like_last = [&](StepEvents round) {
      return std::ranges::equal(round, all.back(), {}, &StepEvent::identity, &StepEvent::identity);
    };
    return 2 * std::ranges::count_if(all, is_like_last) > std::ssize(all);
  }

  void find_gaps(const std::map<std::int64_t, std::int64_t>& pauses) {
    std::vector<StepEvent*> by_start;
    for (StepEvent& event : events_) {
      if (event.end_ns > 0) by_start.push_back(&event);
    }
    std::ranges::stable_sort(by_start, {}, &StepEvent::start_ns);
    for (StepEvent* event : by_start) {
      const std::int64_t idle_from_ns = busy_until_ns_ > 0 ? busy_until_ns_ : event->start_ns;
      auto pause = pauses.upper_bound(idle_from_ns);
      if (pause != pauses.begin()) --pause;
      for (; pause != pauses.end() && pause->first < event->start_ns; ++pause)
        event->paused_us += in_us(std::min(pause->second, event->start_ns) - std::max(pause->first, idle_from_ns));
      event->work.gap_us = std::max(0.0, in_us(event->start_ns - idle_from_ns) - event->paused_us);
      event->work.time_us = in_us(event->end_ns - event->start_ns);
      event->work.hidden_us = in_us(std::min(event->end_ns, idle_from_ns) - event->start_ns);
      busy_until_ns_ = std::max(idle_from_ns, event->end_ns);
    }
  }

  // The GPU seems idle during a rest. What ends one early may come after a wait of the program's own.
  void take_out_rests() {
    for (auto event = events_.begin(); event != events_.end(); ++event) {
      if (event->rest == nullptr) continue;
      const Rest& rest = *event->rest;
      double span_us = std::max(rest.length_us, rest.busy_us);
      const auto next = std::find_if(event, events_.end(), [](const StepEvent& each) { return each.end_ns > 0; });
      if (next != events_.end()) {
        span_us = rest.is_whole ? next->work.gap_us : std::min(span_us, next->work.gap_us);
        next->work.gap_us -= span_us;
        next->is_disturbed = true;
      }
      event->work.time_us = std::min(rest.busy_us, span_us);
      event->work.gap_us = span_us - event->work.time_us;
      event->is_disturbed = next == events_.end() || next->paused_us > 0;
      const auto traced_before = static_cast<std::size_t>(event - events_.begin()) - rests_.size();
      if (event != events_.begin()) event->caller = std::prev(event)->caller;
      rests_.emplace_back(std::max<std::size_t>(traced_before, 1) - 1, *event);
    }
    std::erase_if(events_, [](const StepEvent& event) { return event.rest != nullptr; });
  }

  // The first rounds load kernels, and those before a graph is captured launch them one by one.
  static std::vector<StepEvents> without_warm_up(std::vector<StepEvents> steps) {
    constexpr double slower = 1.5;

    const auto span_us = [](StepEvents step) { return busy_us(step) + idle_us(step); };
    const bool ends_in_graph = has_graph(steps.back());
    std::erase_if(steps, [&](StepEvents step) { return has_graph(step) != ends_in_graph; });
    std::vector<double> spans_us(steps.size());
    std::ranges::transform(steps, spans_us.begin(), span_us);
    const double longest_us = slower * quantile(spans_us, 0.5) + kLongestLaunchGapUs;
    steps.erase(steps.begin(),
                std::ranges::find_if(steps, [&](StepEvents step) { return span_us(step) <= longest_us; }));
    return steps;
  }

  void add_loop(Loop& loop, double earlier_us) const {
    const std::vector<StepEvents> all = rounds();
    const std::vector<StepEvents> steps = loop.typical.empty() ? without_warm_up(all) : all;
    const StepEvents before(events_.data(), steps.front().data());
    if (loop.typical.empty()) {
      loop.startup_us = earlier_us + busy_us(before) + idle_us(before);
      loop.typical = typical_step(steps);
      std::vector<double> clean_us;
      for (const StepEvents step : steps) {
        if (!is_disturbed(step)) clean_us.push_back(idle_us(step));
      }
      std::vector<double> callbacks_us;
      for (const StepEvent& event : steps.back()) callbacks_us.push_back(event.callback_us);
      loop.traced_callback_us = quantile(callbacks_us, 0.5);
      loop.traced_idle_us = clean_us.empty() ? idle_us(loop.typical) : quantile(clean_us, 0.5);
    }
    for (const StepEvents round : all) {
      for (const StepEvent& event : round) loop.weight += weight_of(event);
    }
    for (const StepEvents step : steps) loop.totals.add(step);
    loop.steps += static_cast<double>(steps.size());
    add_rests(loop, steps);
  }

  // A rest that ends early, as at the end of the program, leaves a part of a step beside it.
  void add_rests(Loop& loop, const std::vector<StepEvents>& steps) const {
    for (const auto& [place, event] : rests_) {
      const StepEvent* before = &events_[place];
      const auto after = std::ranges::upper_bound(steps, before, {}, &StepEvents::data);
      if (after == steps.begin()) continue;
      const StepEvents step = *std::prev(after);
      const auto beyond = before + 1 - (step.data() + step.size());
      const Rest& rest = *event.rest;
      if (beyond > std::ssize(step) || rest.step_calls % calls_in(step) != 0 ||
          std::ranges::find(step, before->signature, &StepEvent::signature) == step.end())
        continue;
      // The rest's own steps may be several of these.
      const double each = static_cast<double>(rest.step_calls) / static_cast<double>(calls_in(step));
      loop.steps += each * rest.steps;
      loop.callback_us = rest.callback_us;
      loop.weight += weight_of(event);
      loop.totals.add({&event, 1});
      if (beyond > 0 && after == steps.end()) {
        loop.steps += static_cast<double>(beyond) / static_cast<double>(step.size());
        loop.totals.add({step.data() + step.size(), before + 1});
      }
      for (const double time_us : rest.host_steps_us) keep_latest(loop.host_steps_us, time_us / each);
      if (rest.is_whole && !event.is_disturbed)
        keep_latest(loop.gpu_steps_us, (event.busy_us() + event.work.gap_us) / (each * rest.steps));
    }
  }

  void add_repeated_outside(const std::vector<StepEvents>& steps, Weights& weights) const {
    constexpr int often = 5;
    std::unordered_map<std::uint64_t, int> outside;
    for (const StepEvent& event : events_) ++outside[event.signature];
    for (const StepEvents step : steps) {
      for (const StepEvent& event : step) outside[event.signature] = 0;
    }
    const auto add = [&](const StepEvent& event, std::uint64_t signature) {
      if (outside[signature] >= often) weights[event.caller != nullptr ? 1 : 0] += weight_of(event);
    };
    for (const StepEvent& event : events_) add(event, event.signature);
    for (const auto& [place, rest] : rests_) {
      if (!events_.empty()) add(rest, events_[place].signature);
    }
  }

  std::vector<StepEvent> events_;
  std::vector<std::pair<std::size_t, StepEvent>> rests_;  // each with the place of the event before it
  std::int64_t busy_until_ns_;
  std::optional<FoundLoop> loop_;
};

void StepLog::Totals::add(StepEvents events) {
  for (const StepEvent& event : events) {
    busy_us += event.busy_us();
    idle_us += event.work.gap_us;
    paused_us += event.paused_us;
    weights[event.caller != nullptr ? 1 : 0] += weight_of(event);
  }
}

void StepLog::add(StepEvent event) {
  events_.push_back(std::move(event));
  if (events_.size() < kChunkEvents) return;
  std::ranges::stable_sort(events_, {}, &StepEvent::call);
  std::vector<StepEvent> kept(events_.end() - kKeptEvents, events_.end());
  events_.resize(events_.size() - kKeptEvents);
  Chunk(std::exchange(events_, std::move(kept)), pauses_, history_).add_to(history_);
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
  constexpr std::size_t most_compared = 9;
  constexpr double widest_spread = 0.1;
  std::vector<StepEvent> latest;
  std::ranges::copy_if(events_, std::back_inserter(latest),
                       [&](const StepEvent& event) { return event.call >= first_call; });
  const Chunk chunk(std::move(latest), pauses_, {});
  std::vector<StepEvents> steps = chunk.rounds();
  if (steps.empty()) return std::nullopt;
  steps.erase(steps.begin(), steps.end() - static_cast<std::ptrdiff_t>(std::min(steps.size(), most_compared)));
  const std::vector<StepEvent> typical = typical_step(steps);
  // A graph that has been traced goes on taking times, which CUPTI would then give to later launches.
  if (has_graph(typical)) return std::nullopt;
  if (!has_spread_within(steps, widest_spread)) return std::nullopt;
  const std::int64_t calls = calls_in(typical);
  const double on_host_us = std::min(idle_us(typical), kTracingUsPerCall * static_cast<double>(calls));
  const double on_gpu_us = kTracingUsPerKernel * static_cast<double>(typical.size()) + most_added_to_blocks_us(typical);
  return SteadyLoop{calls, busy_us(typical) + idle_us(typical), on_host_us + on_gpu_us};
}

// A host that runs ahead of the GPU takes less than a step over one. The GPU's clock has the whole step, but also the
// time that it takes to switch tracing off and on.
Step StepLog::step_of(const Loop& loop, bool is_own, std::vector<GroupRow>& rows) {
  // Tracing adds no more than this to the kernels' times.
  constexpr double least_share_of_traced = 0.85;
  std::vector<StepEvent> typical = loop.typical;
  Step step{.count = std::llround(loop.steps),
            .time_us = busy_us(typical) + loop.traced_idle_us,
            .startup_us = loop.startup_us};
  double queued_us = busy_us(typical);
  for (const StepEvent& event : typical) queued_us += std::min(event.work.gap_us, kQueuedGapUs);
  double callback_us = loop.traced_callback_us + kRecordUsPerCall;
  if (!loop.host_steps_us.empty()) {
    step.basis = StepBasis::untraced;
    step.time_us = quantile(loop.host_steps_us, 0.5);
    callback_us = loop.callback_us;
    if (!loop.gpu_steps_us.empty())
      queued_us = std::clamp(quantile(loop.gpu_steps_us, 0.5), least_share_of_traced * busy_us(typical), queued_us);
    step.time_us = std::max(step.time_us, queued_us);
  }
  if (is_own && step.time_us > queued_us)
    step.time_us = std::max(queued_us, unprofiled_us(typical, step.time_us, callback_us));
  shorten_blocks(typical, busy_us(typical) - step.time_us);
  step.idle_time_us = std::max(0.0, step.time_us - busy_us(typical));
  step.operations = operations_of(typical, rows);
  return step;
}

void StepLog::summarize(ProgramSummary& summary, std::vector<GroupRow>& rows) const {
  History history = history_;
  Chunk(events_, pauses_, history).add_to(history);
  const auto largest =
      std::ranges::max_element(history.loops, {}, [](const auto& entry) { return entry.second.weight; });
  const std::size_t kind = largest != history.loops.end() && has_lines(largest->second.typical) ? 1 : 0;
  double others = history.repeated[kind];
  for (auto entry = history.loops.begin(); entry != history.loops.end(); ++entry)
    others += entry != largest && has_lines(entry->second.typical) == (kind == 1) ? entry->second.weight : 0;

  Totals own = history.totals;
  if (largest != history.loops.end() && largest->second.steps >= kFewestSteps &&
      largest->second.weight >= std::max(kLeastLoopShare * own.weights[kind], kOutweighsOthers * others)) {
    const Loop& loop = largest->second;
    const Step& step = summary.step.emplace(step_of(loop, summary.overhead.has_value(), rows));
    const double loop_us = loop.steps * step.time_us;
    own.idle_us += loop.steps * step.idle_time_us - loop.totals.idle_us;
    own.busy_us += loop.steps * (step.time_us - step.idle_time_us) - loop.totals.busy_us;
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
