#include "analyzer/profiler/recorder/context_controller.hpp"

#include <algorithm>
#include <cmath>

#include "models/base/errors.hpp"
#include "models/program/collectives.hpp"

namespace warpbound {

bool ContextController::is_collective_name(std::string_view name) {
  const auto [entry, is_new] = collectives_.try_emplace(std::hash<std::string_view>()(name));
  if (is_new) entry->second = is_collective(name);
  if (entry->second) context_.collector.saw_peer();
  return entry->second;
}

bool ContextController::must_not_count() {
  if (!context_.collector.has_peers() || context_.settings.counts_with_peers()) return false;
  context_.collector.add_note(
      "Kernels were timed and sampled, but not counted: the process works with other ranks or GPUs, and counting a "
      "kernel that waits for them could hang the job. --count counts those that --kernel lets through.");
  return true;
}

bool ContextController::may_touch(LaunchRecord& launch, bool is_wanted) {
  launch.gpu = context_.instruments->gpu();
  if (!is_wanted) return false;
  if (!is_collective_name(launch.name)) return true;
  if (context_.settings.prove) context_.collector.refuse_experiment(key_of(launch), NoExperiment::collective);
  return false;
}

bool ContextController::count(const LaunchCall& call, CallInfo& info) {
  if (counter_) attempt(counting_, [&] { info.is_counted = counter_->before_launch(call); });
  return info.is_counted;
}

ContextController::Decision ContextController::experiment(const LaunchCall& call, CallInfo& info) {
  const std::optional<LaunchOverride> launch_override = experimenter_->before_launch(call, info);
  return {info.point ? FollowUp::undo_experiment : FollowUp::none, launch_override};
}

void ContextController::close_last_pass() {
  attempt(
      counting_, [&] { counter_->close(); }, "The last counters were lost");
}

void ContextController::follow_up(FollowUp what, const LaunchCall& call, bool failed) {
  switch (what) {
    case FollowUp::none: return;
    case FollowUp::end_counted_range: return attempt(counting_, [&] { counter_->after_launch(); });
    case FollowUp::end_timing_alone: return context_.instruments->time_alone(false);
    case FollowUp::undo_experiment:
      return attempt(
          experiments_, [&] { experimenter_->after_launch(call, failed); }, "The experiments stopped");
  }
}

void ContextController::after_launch(const LaunchCall& call) {
  if (is_collective_name(call.launch.name)) context_.instruments->mark_collective(call.stream);
  work_was_launched();
}

void ContextController::fetch_records() {
  if (!context_.collector.has_peers()) context_.wait_until_idle();
  context_.pause_for([&] { context_.machine.flush_records(); });
}

bool ContextController::poll_until_idle() {
  // The first wait is short, so that the caller can still be interrupted. Each wait is for all work so far, to which
  // another thread may keep adding, so later waits are longer.
  constexpr double first_timeout_s = 0.05;
  constexpr int most_doublings = 6;
  const Idleness state = context_.instruments->await_idle(std::ldexp(first_timeout_s, missed_polls_));
  missed_polls_ = state == Idleness::busy ? std::min(missed_polls_ + 1, most_doublings) : 0;
  if (state == Idleness::unknown)
    throw InputError("the GPU cannot be waited for: a kernel has faulted, or a graph is being captured");
  return state == Idleness::idle;
}

}  // namespace warpbound
