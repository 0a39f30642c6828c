#include "analyzer/profiler/recorder/function_director.hpp"

#include <algorithm>
#include <utility>

#include "models/base/errors.hpp"
#include "models/base/number_text.hpp"

namespace warpbound {

FunctionDirector::FunctionDirector(const ProfileSettings& settings, Machine& machine, Ledger& ledger, Handle context)
    : Director(settings, machine, ledger, context),
      stages_{Stage::survey, Stage::timing, Stage::counting, Stage::sampling, Stage::done},
      wants_stalls_(settings.lines),
      may_count_(settings.reads_counters()) {
  if (settings.prove) stages_.insert(std::ranges::find(stages_, Stage::counting), Stage::experiments);
  // CUPTI finds the code that was loaded before it came only if this precedes the code's first launch.
  attempt("No source lines", wants_stalls_, [&] {
    stalls_ = place_.instruments->make_stall_sampler();
    stall_round_ = ledger.begin_stall_round();
  });
  stage_start_ns_ = machine.now_ns();
}

Director::Decision FunctionDirector::before_launch(LaunchCall& call, bool is_wanted, CallNote& note) {
  if (!only_stream_) only_stream_ = call.stream;
  may_time_alone_ = may_time_alone_ && call.stream == only_stream_ && !place_.ledger.has_peers();
  has_collectives_ = has_collectives_ || is_collective_name(call.launch.name);
  if (experimenter_) experimenter_->saw_launch(call.stream);
  const Stage stage = stages_.front();
  // Only these two leave the launches as they are.
  note.is_untimed = stage != Stage::timing && stage != Stage::sampling;
  if (!may_touch(call.launch, is_wanted)) return {};
  ++launches_in_call_;
  // Every call does the same, so a launch's place among its equals says what work it has.
  const GroupKey key = key_of(call.launch);
  note.site = call.launch.site = mixed_key(key, ++equals_in_call_[key]);
  if (stalls_) note.stall_round = stall_round_;
  if (!call.is_alone) return {};

  if (stage == Stage::timing && may_time_alone_ && volume(call.launch.grid) >= kFewestBlocksToTimeAlone) {
    place_.instruments->time_alone(true);
    return {true};
  }
  if (counter_) attempt("No counters", may_count_, [&] { note.is_counted = counter_->before_launch(call); });
  if (!experimenter_ || !may_prove_) return {note.is_counted};
  const std::optional<Alteration> alteration = experimenter_->before_launch(call, note);
  note.is_untimed = !note.point;
  return {note.point.has_value(), alteration};
}

void FunctionDirector::after_launch(const LaunchCall& call, bool failed) {
  if (counter_) {
    attempt("No counters", may_count_, [&] { counter_->after_launch(); });
  } else if (experimenter_) {
    attempt("The experiments stopped", may_prove_, [&] { experimenter_->after_launch(call, failed); });
  } else {
    place_.instruments->time_alone(false);
  }
}

void FunctionDirector::before_graph(Handle /*graph*/, bool is_wanted, CallNote& note) {
  has_graphs_ = has_graphs_ || is_wanted;
  may_time_alone_ = false;
  note.is_untimed = stages_.front() == Stage::survey;
  before_capture();
  if (experimenter_) experimenter_->saw_launch(std::nullopt);
  if (stalls_) note.stall_round = stall_round_;
}

void FunctionDirector::before_capture() {
  if (counter_ && counter_->is_open() && place_.becomes_idle())
    attempt("No counters", may_count_, [&] { counter_->close(); });
}

StageProgress FunctionDirector::progress() const { return {calls_, place_.machine.now_ns() - stage_start_ns_}; }

void FunctionDirector::order_window() {
  sampling_->order_window(window_delays_ns_.back());
  window_delays_ns_.pop_back();
  calls_ = 0;
  stage_start_ns_ = place_.machine.now_ns();
}

bool FunctionDirector::has_sampled_enough() {
  if (!fills_a_window(progress())) return false;
  sampling_->drain();
  if (window_delays_ns_.empty() || sampling_->has_failed()) return true;
  order_window();
  return false;
}

// Each rank would go by its own clock, make another number of calls, and leave the others waiting.
void FunctionDirector::refuse_collectives() {
  place_.machine.flush_records();
  for (const GroupRow& row : place_.ledger.rows_of(place_.instruments->gpu()))
    has_collectives_ = has_collectives_ || is_collective_name(row.kernel.observation.name);
  if (has_collectives_) {
    throw InputError(
        "the function launches a collective, which every rank must repeat equally often. Loop over it within "
        "profile()");
  }
}

bool FunctionDirector::is_stage_over() {
  // Ranks that went by their own clocks would make different numbers of calls, and wait for each other for good.
  if (place_.ledger.has_peers()) {
    if (stages_.front() == Stage::survey) return true;
    if (stages_.front() == Stage::sampling && !is_sampled_) is_sampled_ = has_sampled_enough();
    if (stages_.front() == Stage::timing || stages_.front() == Stage::sampling)
      return ++calls_in_stage_ == kCallsWithPeers;
  }
  switch (stages_.front()) {
    case Stage::survey: return has_surveyed_enough(progress(), stalls_ || place_.settings.may_have_idled);
    case Stage::timing: return has_enough_timings(progress());
    case Stage::experiments:
      return !may_prove_ || has_enough_experiments(progress(), experimenter_->is_quiet_for(most_launches_in_call_ - 1));
    case Stage::counting: return !may_count_ || counter_->is_done() || calls_ == kMostCountingCalls;
    case Stage::sampling: return has_sampled_enough();
    case Stage::done: break;
  }
  return false;
}

void FunctionDirector::end_stage() {
  if (stages_.front() == Stage::timing) {
    call_ns_ = progress().elapsed_ns / std::max(1, calls_);
    place_.expect_queue_of(call_ns_);
  }
  if (stalls_)
    attempt("No source lines", wants_stalls_, [&] { place_.ledger.add_stalls(stall_round_, stalls_->stop()); });
  if (counter_) end_counting();
  if (sampling_) sampling_->suspend();
  if (sampling_ && sampling_->has_failed()) place_.ledger.add_note(concat("No sampling: ", *sampling_->failure(), "."));
  stalls_.reset();
  experimenter_.reset();
  sampling_.reset();
  place_.machine.flush_records();
}

bool FunctionDirector::begin_counting() {
  if (may_count_ && must_not_count()) return false;
  const std::set<std::uint64_t> targets = largest_kernels(place_.ledger.rows_of(place_.instruments->gpu()));
  if (!targets.empty())
    attempt("No counters", may_count_, [&] { counter_.emplace(place_, targets, 2 * most_launches_in_call_); });
  return counter_.has_value();
}

void FunctionDirector::end_counting() {
  attempt("The last counters were lost", may_count_, [&] { counter_->close(); });
  counter_.reset();
  place_.machine.flush_records();
  const auto left_out = std::ranges::count_if(
      place_.ledger.rows_of(place_.instruments->gpu()),
      [](const GroupRow& row) { return row.has_eager_launches && row.kernel.observation.counters.empty(); });
  if (may_count_ && left_out > 0) {
    place_.ledger.add_note(concat("No counters for ", plural(left_out, "kernel"), ": only the ", kMostCountedKernels,
                                  " largest are counted, and only if every call launches them alike."));
  }
}

bool FunctionDirector::begin_stage() {
  calls_ = calls_in_stage_ = 0;
  stage_start_ns_ = place_.machine.now_ns();
  switch (stages_.front()) {
    case Stage::experiments:
      attempt("No experiments", may_prove_, [&] { experimenter_.emplace(place_); });
      return may_prove_;
    case Stage::counting: return begin_counting();
    case Stage::sampling:
      if (!may_count_ || !(has_graphs_ || must_not_count())) return false;
      sampling_.emplace(place_, SamplingLoop::Windows::on_order);
      window_delays_ns_ = window_delays_ns(call_ns_);
      order_window();
      return true;
    default: return true;
  }
}

bool FunctionDirector::wants_another_call() {
  if (++calls_ == 1 && stages_.front() == Stage::survey) refuse_collectives();
  most_launches_in_call_ = std::max(most_launches_in_call_, std::exchange(launches_in_call_, 0));
  equals_in_call_.clear();
  for (bool moves_on = is_stage_over(); moves_on; moves_on = !begin_stage()) {
    end_stage();
    const ProfileSettings& settings = place_.settings;
    const bool was_refused = stages_.front() == Stage::counting && settings.reads_counters() && !may_count_;
    stages_.pop_front();
    if (was_refused && !settings.prove) stages_.push_front(Stage::experiments);
  }
  if (stages_.front() == Stage::done) return false;
  if (place_.settings.cache == CacheState::cold) place_.instruments->flush_l2();
  return true;
}

void FunctionDirector::finish(bool may_wait) {
  if (may_wait) end_stage();
}

}  // namespace warpbound
