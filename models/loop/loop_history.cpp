#include "models/loop/loop_history.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "models/loop/loop_finder.hpp"

namespace warpbound {
namespace {

constexpr std::size_t kMostLoops = 64;
constexpr std::size_t kMostStepTimes = 512;
// A launch costs the host about this much, so a loop of tiny kernels matters more than their time says.
constexpr double kLaunchWeightUs = 3;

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

bool has_graph(StepEvents step) {
  return std::ranges::any_of(step, [](const StepEvent& event) { return event.work.in_graph; });
}

bool are_alike(const std::vector<StepEvents>& rounds) {
  const auto is_usual = [&](StepEvents round) {
    return std::ranges::equal(round, rounds[rounds.size() / 2], {}, &StepEvent::identity, &StepEvent::identity);
  };
  return 2 * std::ranges::count_if(rounds, is_usual) > std::ssize(rounds);
}

// Some events in the order of their calls, each with the idle time before it, and their loop.
class Chunk {
 public:
  Chunk(std::vector<StepEvent> events, const Pauses& pauses, const LoopHistory& history) : events_(std::move(events)) {
    std::ranges::stable_sort(events_, {}, &StepEvent::call);
    busy_until_ns_ = fill_in_times(events_, pauses, history.busy_until_ns);
    rests_ = take_out_rests(events_);
    std::set<std::uint64_t> known;
    for (const auto& entry : history.loops) known.insert(entry.first.first);
    const std::optional<FoundLoop> loop = find_loop(items_by(&StepEvent::signature), known);
    if (!loop) return;
    adopt(*loop);
    if (are_alike(rounds_)) return;
    // Where launches change from round to round and then begin anew, as over a growing tensor, that is the step.
    const std::optional<FoundLoop> exact = find_loop(items_by(&StepEvent::identity), known);
    if (exact && exact->weight >= kAsGood * loop->weight) adopt(*exact);
  }
  // The rounds point into the events.
  Chunk(const Chunk&) = delete;
  Chunk& operator=(const Chunk&) = delete;

  [[nodiscard]] const std::vector<StepEvents>& rounds() const { return rounds_; }

  void add_to(LoopHistory& history) const {
    // Where the rounds' times differ by more than this, as over the levels of a search, none stands for the others.
    constexpr double widest_spread = 1;
    const bool has_loop =
        !rounds_.empty() && has_spread_within(rounds_, widest_spread) && history.loops.size() < kMostLoops;
    if (has_loop) add_loop(phase_in(history), history.totals.span_us());
    add_repeated_outside(has_loop ? rounds_ : std::vector<StepEvents>(), history.repeated);
    history.totals.add(events_);
    for (const auto& [place, rest] : rests_) {
      history.totals.add({&rest, 1});
      history.rested_us += rest.busy_us() + rest.work.gap_us;
    }
    history.busy_until_ns = busy_until_ns_;
  }

 private:
  [[nodiscard]] std::vector<LoopItem> items_by(std::uint64_t StepEvent::*key) const {
    std::vector<LoopItem> items;
    items.reserve(events_.size());
    for (const StepEvent& event : events_)
      items.push_back({event.*key, weight_of(event), event.caller != nullptr && event.caller->in_optimizer});
    for (const auto& [place, rest] : rests_) {
      if (!items.empty()) items[place].weight += weight_of(rest);
    }
    return items;
  }

  void adopt(const FoundLoop& loop) {
    anchor_ = loop.anchor;
    rounds_.clear();
    for (const FoundLoop::Round& round : loop.rounds)
      rounds_.push_back(StepEvents(events_).subspan(round.begin, round.end - round.begin));
  }

  LoopRecord& phase_in(LoopHistory& history) const {
    constexpr double same_phase = 0.25;
    std::vector<double> times_us;
    times_us.reserve(rounds_.size());
    for (const StepEvents round : rounds_) times_us.push_back(busy_us(round));
    const double usual_us = quantile(times_us, 0.5);
    for (int phase = 0;; ++phase) {
      LoopRecord& loop = history.loops[{anchor_, phase}];
      if (loop.typical.empty() || std::abs(busy_us(loop.typical) - usual_us) <= same_phase * usual_us) return loop;
    }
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

  void add_loop(LoopRecord& loop, double earlier_us) const {
    const std::vector<StepEvents> steps = loop.typical.empty() ? without_warm_up(rounds_) : rounds_;
    const StepEvents before(events_.data(), steps.front().data());
    if (loop.typical.empty()) {
      loop.startup_us = earlier_us + busy_us(before) + idle_us(before);
      loop.typical = typical_step(steps);
      loop.shapes_vary = !are_alike(rounds_);
      std::vector<double> clean_us;
      for (const StepEvents step : steps) {
        if (!is_disturbed(step)) clean_us.push_back(idle_us(step));
      }
      std::vector<double> callbacks_us;
      for (const StepEvent& event : steps.back()) callbacks_us.push_back(event.callback_us);
      loop.traced_callback_us = quantile(callbacks_us, 0.5);
      loop.traced_idle_us = clean_us.empty() ? idle_us(loop.typical) : quantile(clean_us, 0.5);
    }
    for (const StepEvents round : rounds_) {
      for (const StepEvent& event : round) loop.weight += weight_of(event);
    }
    for (const StepEvents step : steps) loop.totals.add(step);
    loop.steps += static_cast<double>(steps.size());
    add_stalls(loop, steps);
    add_rests(loop, steps);
  }

  // A data loader's workers, for one, deliver several batches and then none.
  static void add_stalls(LoopRecord& loop, const std::vector<StepEvents>& steps) {
    for (const StepEvents step : steps) {
      if (is_disturbed(step)) continue;
      ++loop.clean_steps;
      const auto longest = std::ranges::max_element(step, {}, [](const StepEvent& event) { return event.work.gap_us; });
      const double stall_us = std::min(longest->work.gap_us, idle_us(step) - loop.traced_idle_us);
      if (stall_us <= kLongestLaunchGapUs) continue;
      ++loop.stalls;
      loop.stalls_us += stall_us;
      loop.stall_place = std::min<std::size_t>(longest - step.begin(), loop.typical.size() - 1);
    }
  }

  // A rest that ends early, as at the end of the program, leaves a part of a step beside it.
  void add_rests(LoopRecord& loop, const std::vector<StepEvents>& steps) const {
    for (const auto& [place, event] : rests_) {
      const StepEvent* before = &events_[place];
      const auto after = std::ranges::upper_bound(steps, before, {}, &StepEvents::data);
      if (after == steps.begin()) continue;
      const StepEvents step = *std::prev(after);
      const auto beyond = before + 1 - (step.data() + step.size());
      const Rest& rest = *event.rest;
      if (beyond > std::ssize(step) || rest.step_calls % calls_in(loop.typical) != 0 ||
          std::ranges::find(step, before->signature, &StepEvent::signature) == step.end())
        continue;
      // The rest's own steps may be several of these.
      const double each = static_cast<double>(rest.step_calls) / static_cast<double>(calls_in(loop.typical));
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

  void add_repeated_outside(const std::vector<StepEvents>& steps, WorkWeights& weights) const {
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
  std::vector<PlacedRest> rests_;
  std::int64_t busy_until_ns_ = 0;
  std::uint64_t anchor_ = 0;
  std::vector<StepEvents> rounds_;  // It is empty if there is no loop.
};

}  // namespace

void EventTotals::add(StepEvents events) {
  for (const StepEvent& event : events) {
    busy_us += event.busy_us();
    idle_us += event.work.gap_us;
    paused_us += event.paused_us;
    weights[event.caller != nullptr ? 1 : 0] += weight_of(event);
  }
}

void add_chunk(std::vector<StepEvent> events, const Pauses& pauses, LoopHistory& history) {
  Chunk(std::move(events), pauses, history).add_to(history);
}

std::optional<std::vector<StepEvent>> steady_step(std::vector<StepEvent> events, const Pauses& pauses) {
  constexpr std::size_t most_compared = 9;
  constexpr double widest_spread = 0.1;
  const Chunk chunk(std::move(events), pauses, {});
  std::vector<StepEvents> steps = chunk.rounds();
  steps.erase(steps.begin(), steps.end() - static_cast<std::ptrdiff_t>(std::min(steps.size(), most_compared)));
  if (steps.empty() || !has_spread_within(steps, widest_spread)) return std::nullopt;
  return typical_step(steps);
}

}  // namespace warpbound
