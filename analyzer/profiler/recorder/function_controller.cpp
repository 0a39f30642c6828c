#include "analyzer/profiler/recorder/function_controller.hpp"

#include <algorithm>
#include <utility>

#include "models/base/errors.hpp"
#include "models/base/number_text.hpp"

namespace warpbound {

FunctionController::FunctionController(const ProfileSettings& settings, Machine& machine, TraceCollector& collector,
                                       Handle context)
    : ContextController(settings, machine, collector, context, {settings.reads_counters(), "No counters"},
                        {true, "No experiments"}) {
  // CUPTI finds code that was loaded before it attached only if the sampler exists before that code's next launch.
  attempt(source_lines_, [&] {
    stalls_ = context_.instruments->make_stall_sampler();
    stall_round_ = collector.begin_stall_round();
  });
  stage_start_ns_ = machine.now_ns();
}

ContextController::Decision FunctionController::before_launch(LaunchCall& call, bool is_wanted, CallInfo& info) {
  if (!only_stream_) only_stream_ = call.stream;
  may_time_alone_ = may_time_alone_ && call.stream == only_stream_ && !context_.collector.has_peers();
  has_collectives_ = has_collectives_ || is_collective_name(call.launch.name);
  if (experimenter_) experimenter_->saw_launch(call.stream);
  // Only these two stages leave the launches undisturbed.
  info.is_untimed = stage_ != Stage::timing && stage_ != Stage::sampling;
  if (!may_touch(call.launch, is_wanted)) return {};
  ++launches_in_call_;
  // Every call does the same, so the nth launch of a kernel has the same work in each call.
  const GroupKey key = key_of(call.launch);
  info.site = call.launch.site = mixed_key(key, ++equals_in_call_[key]);
  if (stalls_) info.stall_round = stall_round_;
  if (!call.is_alone) return {};

  if (stage_ == Stage::timing && may_time_alone_ && volume(call.launch.grid) >= kFewestBlocksToTimeAlone) {
    context_.instruments->time_alone(true);
    return {FollowUp::end_timing_alone};
  }
  if (count(call, info)) return {FollowUp::end_counted_range};
  if (stage_ != Stage::experiments || !experiments_.is_on()) return {};
  const Decision decision = experiment(call, info);
  info.is_untimed = !info.point;
  return decision;
}

void FunctionController::before_graph(Handle /*graph*/, bool is_wanted, CallInfo& info) {
  has_graphs_ = has_graphs_ || is_wanted;
  may_time_alone_ = false;
  info.is_untimed = stage_ == Stage::survey;
  before_capture();
  if (experimenter_) experimenter_->saw_launch(std::nullopt);
  if (stalls_) info.stall_round = stall_round_;
}

void FunctionController::before_capture() {
  if (counter_ && counter_->is_open() && context_.wait_until_idle()) attempt(counting_, [&] { counter_->close(); });
}

StageProgress FunctionController::progress() const { return {calls_, context_.machine.now_ns() - stage_start_ns_}; }

void FunctionController::order_window() {
  sampling_->order_window(window_delays_ns_.back());
  window_delays_ns_.pop_back();
  calls_ = 0;
  stage_start_ns_ = context_.machine.now_ns();
}

bool FunctionController::has_sampled_enough() {
  if (!fills_a_window(progress())) return false;
  sampling_->drain();
  if (window_delays_ns_.empty() || sampling_->has_failed()) return true;
  order_window();
  return false;
}

// Each rank would stop by its own clock, make a different number of calls, and leave the others waiting.
void FunctionController::refuse_collectives() {
  context_.machine.flush_records();
  for (const GroupRow& row : context_.collector.rows_of(context_.instruments->gpu()))
    has_collectives_ = has_collectives_ || is_collective_name(row.kernel.observation.name);
  if (has_collectives_) {
    throw InputError(
        "the function launches a collective, which every rank must repeat equally often. Loop over it within "
        "profile()");
  }
}

FunctionController::Stage FunctionController::next_stage() const {
  const bool was_asked_to_prove = context_.settings.prove;
  // If the counters are refused, the experiments give the verdict instead, unless they have already run.
  const bool falls_back_on_experiments = counting_.state == Feature::State::failed && !was_asked_to_prove;
  switch (stage_) {
    case Stage::survey: return Stage::timing;
    case Stage::timing: return was_asked_to_prove ? Stage::experiments : Stage::counting;
    case Stage::experiments: return was_asked_to_prove ? Stage::counting : Stage::sampling;
    case Stage::counting: return falls_back_on_experiments ? Stage::experiments : Stage::sampling;
    case Stage::sampling:
    case Stage::done: break;
  }
  return Stage::done;
}

bool FunctionController::is_stage_over() {
  // Ranks that stopped by their own clocks would make different numbers of calls, and wait for each other forever.
  if (context_.collector.has_peers()) {
    if (stage_ == Stage::survey) return true;
    if (stage_ == Stage::sampling && !has_all_windows_) has_all_windows_ = has_sampled_enough();
    if (stage_ == Stage::timing || stage_ == Stage::sampling) return ++calls_in_stage_ == kCallsWithPeers;
  }
  switch (stage_) {
    case Stage::survey: return has_surveyed_enough(progress(), stalls_ || context_.settings.may_have_idled);
    case Stage::timing: return has_enough_timings(progress());
    case Stage::experiments:
      return !experiments_.is_on() ||
             has_enough_experiments(progress(), experimenter_->is_quiet_for(most_launches_in_call_ - 1));
    case Stage::counting: return !counting_.is_on() || counter_->is_done() || calls_ == kMostCountingCalls;
    case Stage::sampling: return has_sampled_enough();
    case Stage::done: break;
  }
  return false;
}

void FunctionController::end_stage() {
  if (stage_ == Stage::timing) {
    call_ns_ = progress().elapsed_ns / std::max(1, calls_);
    context_.expect_queue_of(call_ns_);
  }
  if (stalls_) attempt(source_lines_, [&] { context_.collector.add_stalls(stall_round_, stalls_->stop()); });
  if (counter_) end_counting();
  if (sampling_) sampling_->suspend();
  if (sampling_ && sampling_->has_failed())
    context_.collector.add_note(concat("No sampling: ", *sampling_->failure(), "."));
  stalls_.reset();
  experimenter_.reset();
  sampling_.reset();
  context_.machine.flush_records();
}

bool FunctionController::begin_counting() {
  if (counting_.is_on() && must_not_count()) return false;
  const std::set<std::uint64_t> targets = largest_kernels(context_.collector.rows_of(context_.instruments->gpu()));
  if (!targets.empty()) attempt(counting_, [&] { counter_.emplace(context_, targets, 2 * most_launches_in_call_); });
  return counter_.has_value();
}

void FunctionController::end_counting() {
  close_last_pass();
  counter_.reset();
  context_.machine.flush_records();
  const auto left_out = std::ranges::count_if(
      context_.collector.rows_of(context_.instruments->gpu()),
      [](const GroupRow& row) { return row.has_eager_launches && row.kernel.observation.counters.empty(); });
  if (counting_.is_on() && left_out > 0) {
    context_.collector.add_note(concat("No counters for ", plural(left_out, "kernel"), ": only the ",
                                       kMostCountedKernels,
                                       " largest are counted, and only if every call launches them alike."));
  }
}

bool FunctionController::begin_stage() {
  calls_ = calls_in_stage_ = 0;
  stage_start_ns_ = context_.machine.now_ns();
  switch (stage_) {
    case Stage::experiments:
      attempt(experiments_, [&] { experimenter_.emplace(context_); });
      return experiments_.is_on();
    case Stage::counting: return begin_counting();
    case Stage::sampling:
      if (!counting_.is_on() || !(has_graphs_ || must_not_count())) return false;
      sampling_.emplace(context_, SamplingLoop::Windows::on_order);
      window_delays_ns_ = window_delays_ns(call_ns_);
      order_window();
      return true;
    default: return true;
  }
}

bool FunctionController::wants_another_call() {
  if (++calls_ == 1 && stage_ == Stage::survey) refuse_collectives();
  most_launches_in_call_ = std::max(most_launches_in_call_, std::exchange(launches_in_call_, 0));
  equals_in_call_.clear();
  for (bool moves_on = is_stage_over(); moves_on; moves_on = !begin_stage()) {
    end_stage();
    stage_ = next_stage();
  }
  if (stage_ == Stage::done) return false;
  if (context_.settings.cache == CacheState::cold) context_.instruments->flush_l2();
  return true;
}

void FunctionController::finish(bool may_wait) {
  if (may_wait) end_stage();
}

}  // namespace warpbound
