#include "analyzer/profiler/recorder/recorder.hpp"

#include "analyzer/profiler/plans/one_call.hpp"
#include "analyzer/profiler/recorder/function_controller.hpp"
#include "analyzer/profiler/recorder/program_controller.hpp"
#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"

namespace warpbound {
namespace {

// These stand for the name of a call that launches no kernel of its own.
enum CallWork : std::uint64_t { kGraphWork = 1, kCopyWork, kWaitWork };

}  // namespace

Recorder::Recorder(const ProfileSettings& settings, Machine& machine, OpenRanges& ranges)
    : settings_(settings),
      machine_(machine),
      ranges_(ranges),
      collector_(settings),
      is_active_(settings.reads_counters() || settings.prove || settings.lines || settings.extent != Extent::program) {}

// `work` returns how long it waited for the GPU, which costs the program nothing.
template <class Work>
void Recorder::attempt(Work work) {
  const std::int64_t start_ns = machine_.now_ns();
  try {
    held_ns_ -= work();
  } catch (const std::exception& error) {
    is_active_ = false;
    collector_.add_note(concat("From some point on, launches were only timed: ", error.what(), "."));
  }
  held_ns_ += machine_.now_ns() - start_ns;
}

// Returns true if the call is no part of a setup, and --skip and --nvtx let it through.
bool Recorder::admits(std::int64_t number) const {
  return !is_in_setup_ && number > settings_.skip && (!settings_.nvtx_range || ranges_.is_open(*settings_.nvtx_range));
}

bool Recorder::admit(std::uint32_t call) {
  const std::int64_t number = ++launches_;
  if (number == 1) first_launch_ns_ = machine_.now_ns();
  const bool is_admitted = admits(number);
  if (settings_.admits_only_some()) collector_.set_admitting(is_admitted, call);
  return was_admitted_ = is_admitted;
}

// A function's calls are timed one by one, and are no loop of its own.
RestPlan::Turn Recorder::follow(std::uint64_t work, std::uint64_t configuration, CallInfo& info) {
  if (settings_.is_of_function()) return RestPlan::Turn::traced;
  // Tracing must not be switched off beneath another thread's launch.
  if (!was_admitted_ || launches_under_way_ > 0) follower_.interrupt(info.id);
  return was_admitted_ ? follower_.follow(work, configuration, info, machine_.now_ns()) : RestPlan::Turn::traced;
}

// Returns how long it waited for the GPU.
std::int64_t Recorder::offer_rest(Handle context) {
  if (!follower_.wants_rest() || context == nullptr) return 0;
  const std::lock_guard lock(mutex_);
  if (captures_ > 0 || launches_under_way_ > 0 || finish_ns_ != 0) return 0;
  ContextController& controller = controller_of(context);
  const std::int64_t waited_ns = controller.waited_ns();
  bool is_allowed = true;
  for (auto& entry : controllers_) machine_.within(entry.first, [&] { is_allowed &= entry.second->allows_rest(); });
  if (is_allowed) follower_.offer_rest([&] { controller.fetch_records(); });
  return controller.waited_ns() - waited_ns;
}

void Recorder::before_copy(std::uint32_t call, std::uint64_t bytes) {
  if (is_capturing()) return follower_.capture(kCopyWork, 0);
  CallInfo info{.id = call, .ranges = ranges_.names()};
  if (follow(kCopyWork, bytes, info) != RestPlan::Turn::untraced) collector_.add_copy_call(std::move(info));
  follower_.hand_over(machine_.now_ns());
}

void Recorder::before_wait(std::uint32_t call) {
  if (launches_ == 0 || !was_admitted_ || settings_.is_of_function()) return;
  CallInfo info{.id = call};
  if (follow(kWaitWork, 0, info) != RestPlan::Turn::untraced) collector_.add_wait(info);
  follower_.hand_over(machine_.now_ns());
}

ContextController& Recorder::controller_of(Handle context) {
  if (const auto found = controllers_.find(context); found != controllers_.end()) return *found->second;
  std::unique_ptr<ContextController> controller;
  if (settings_.is_of_function()) {
    controller = std::make_unique<FunctionController>(settings_, machine_, collector_, context);
  } else {
    controller = std::make_unique<ProgramController>(settings_, machine_, collector_, context);
  }
  return *(controllers_[context] = std::move(controller));
}

void Recorder::capture_began() {
  if (!settings_.is_of_function()) follower_.capture_began();
  attempt([&] {
    const std::lock_guard lock(mutex_);
    if (captures_++ > 0) return 0;
    for (auto& entry : controllers_) machine_.within(entry.first, [&] { entry.second->before_capture(); });
    return 0;
  });
}

void Recorder::capture_ended(Handle graph) {
  const std::lock_guard lock(mutex_);
  if (captures_ > 0) --captures_;
  follower_.capture_ended(graph, captures_ == 0);
}

void Recorder::before_graph(std::uint32_t call, Handle context, Handle graph) {
  attempt([&]() -> std::int64_t {
    const bool is_admitted = admit(call);
    follower_.forbid_rests();
    CallInfo info{.id = call, .ranges = ranges_.names(), .is_graph = true, .nodes = follower_.nodes_of(graph)};
    const RestPlan::Turn turn = follow(kGraphWork, reinterpret_cast<std::uintptr_t>(graph), info);
    const bool is_wanted = is_admitted && turn == RestPlan::Turn::traced;
    std::int64_t waited_ns = 0;
    const std::lock_guard lock(mutex_);
    if (is_active_ && captures_ == 0 && context != nullptr) {
      ContextController& controller = controller_of(context);
      waited_ns -= controller.waited_ns();
      controller.before_graph(graph, is_wanted, info);
      waited_ns += controller.waited_ns();
    }
    add_call(std::move(info), turn);
    return waited_ns;
  });
}

void Recorder::add_call(CallInfo info, RestPlan::Turn turn) {
  if (turn == RestPlan::Turn::untraced) {
    ++untraced_launches_;
  } else {
    collector_.add_call(std::move(info));
  }
  follower_.hand_over(machine_.now_ns());
}

void Recorder::after_graph(std::uint32_t call, Handle context, bool failed) {
  follower_.call_returned(machine_.now_ns());
  if (failed) collector_.expect_no_record(call);
  const std::lock_guard lock(mutex_);
  if (const auto found = controllers_.find(context); found != controllers_.end()) found->second->work_was_launched();
}

std::optional<LaunchOverride> Recorder::before_launch(LaunchCall& call) {
  ContextController::Decision decision;
  attempt([&]() -> std::int64_t {
    call.launch.code = reinterpret_cast<std::uintptr_t>(call.function);
    CallInfo info{.id = call.id, .code = call.launch.code, .dynamic_shared_bytes = call.launch.dynamic_shared_bytes};
    const std::uint64_t work = std::hash<std::string_view>()(call.launch.name);
    if (call.is_captured) {
      collector_.add_code(call.launch, call.id, true);
      follower_.capture(work, shape_of(call.launch));
      return 0;
    }
    const bool is_admitted = admit(call.id);
    info.ranges = ranges_.names();
    const RestPlan::Turn turn = follow(work, key_of(call.launch), info);
    const bool is_traced = turn == RestPlan::Turn::traced;
    if (is_traced) collector_.add_code(call.launch, call.id, false);
    const bool is_wanted =
        is_admitted && is_traced && collector_.accepts_kernel(call.launch.name) && !call.is_being_saved;
    std::int64_t waited_ns = offer_rest(call.context);

    std::unique_lock lock(mutex_);
    call.is_alone = launches_under_way_++ == 0;
    // Waiting for the GPU would break another stream's capture too.
    if (is_active_ && captures_ == 0 && call.context != nullptr) {
      ContextController& controller = controller_of(call.context);
      waited_ns -= controller.waited_ns();
      decision = controller.before_launch(call, is_wanted, info);
      waited_ns += controller.waited_ns();
    }
    if (decision.follow_up != FollowUp::none) {
      follow_up_ = decision.follow_up;
      following_thread_ = std::this_thread::get_id();
      lock.release();
    }
    add_call(std::move(info), turn);
    return waited_ns;
  });
  return decision.launch_override;
}

void Recorder::after_launch(const LaunchCall& call, bool failed) {
  if (call.is_captured) return;
  --launches_under_way_;
  attempt([&]() -> std::int64_t {
    const bool follows = following_thread_ == std::this_thread::get_id();
    const auto lock = follows ? std::unique_lock(mutex_, std::adopt_lock) : std::unique_lock(mutex_);
    following_thread_ = std::thread::id();
    if (failed) collector_.expect_no_record(call.id);
    const auto found = controllers_.find(call.context);
    if (found == controllers_.end()) return 0;
    ContextController& controller = *found->second;
    const std::int64_t waited_ns = controller.waited_ns();
    if (follows) controller.follow_up(follow_up_, call, failed);
    controller.after_launch(call);
    return controller.waited_ns() - waited_ns;
  });
  follower_.call_returned(machine_.now_ns());
}

NextStep Recorder::after_call() {
  const std::lock_guard lock(mutex_);
  if (captures_ > 0) {
    collector_.add_note("The recording ended while a graph was being captured, so the GPU was not waited for.");
    ++calls_;
    return NextStep::end;
  }
  bool are_all_idle = true;
  for (auto& entry : controllers_)
    machine_.within(entry.first, [&] { are_all_idle &= entry.second->poll_until_idle(); });
  if (!are_all_idle) return NextStep::ask_again;
  ++calls_;
  if (!is_active_) return NextStep::end;
  bool is_wanted = false;
  for (auto& entry : controllers_)
    machine_.within(entry.first, [&] { is_wanted |= entry.second->wants_another_call(); });
  return is_wanted ? NextStep::call : NextStep::end;
}

void Recorder::add_pause(int gpu, std::int64_t start_ns) {
  const std::int64_t end_ns = machine_.now_ns();
  collector_.add_pause(gpu, start_ns, end_ns);
  held_ns_ += end_ns - start_ns;
}

void Recorder::close_contexts(Handle only) {
  const std::lock_guard lock(mutex_);
  for (auto entry = controllers_.begin(); entry != controllers_.end();) {
    if (only != nullptr && entry->first != only) {
      ++entry;
      continue;
    }
    auto node = controllers_.extract(entry++);
    machine_.within(node.key(), [&] {
      node.mapped()->finish(captures_ == 0);
      node = {};
    });
  }
}

void Recorder::context_ending(Handle context) {
  attempt([&] {
    close_contexts(context);
    return 0;
  });
}

void Recorder::finish() {
  is_active_ = false;
  const std::int64_t held_ns = held_ns_;
  if (finish_ns_ == 0) finish_ns_ = machine_.now_ns();
  follower_.finish();
  for (const std::string& note : machine_.notes()) collector_.add_note(note);
  context_ending(nullptr);
  held_ns_ = held_ns;
}

void Recorder::note_missing_records() {
  const std::int64_t unusable = collector_.unusable_records();
  // A replayed launch leaves such a record.
  if (unusable > 0 && !settings_.replays()) {
    collector_.add_note(concat("CUPTI gave no name or no valid times for ", plural(unusable, "kernel run"),
                               ": it had not ended, or the system's clock was set back meanwhile."));
  }
  if (const std::int64_t missing = launches_ - untraced_launches_ - collector_.records() - unusable; missing > 0) {
    collector_.add_note(concat(
        missing, " launches left no record: they failed or had not ended, or another profiler took CUPTI over."));
  }
}

Overhead Recorder::overhead() {
  const std::int64_t now_ns = machine_.now_ns();
  const std::int64_t end_ns = finish_ns_ != 0 ? finish_ns_.load() : now_ns;
  const double run_us = elapsed_us(first_launch_ns_, end_ns);
  return {run_us, std::min(run_us, elapsed_us(0, held_ns_) + collector_.experiments_us()), elapsed_us(end_ns, now_ns)};
}

std::optional<Snapshot> Recorder::snapshot(bool last) {
  if (last) note_missing_records();
  const bool is_function = settings_.is_of_function();
  std::optional<Snapshot> snapshot =
      collector_.snapshot(last, launches_ > 0 && !is_function ? std::optional(overhead()) : std::nullopt);
  if (snapshot && launches_ > 0 && is_function) reduce_to_one_call(snapshot->report, std::max<std::int64_t>(1, calls_));
  return snapshot;
}

}  // namespace warpbound
