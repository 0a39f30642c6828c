#include "analyzer/profiler/recorder/recorder.hpp"

#include "analyzer/profiler/plans/one_call.hpp"
#include "analyzer/profiler/recorder/function_director.hpp"
#include "analyzer/profiler/recorder/program_director.hpp"
#include "models/base/strings.hpp"

namespace warpbound {

Recorder::Recorder(const ProfileSettings& settings, Machine& machine, OpenRanges& ranges)
    : settings_(settings),
      machine_(machine),
      ranges_(ranges),
      ledger_(settings),
      is_active_(settings.reads_counters() || settings.prove || settings.lines || settings.extent != Extent::program) {}

// `work` returns how long it waited for the GPU, which costs the program nothing.
template <class Work>
void Recorder::attempt(Work work) {
  const std::int64_t start_ns = machine_.now_ns();
  try {
    held_ns_ -= work();
  } catch (const std::exception& error) {
    is_active_ = false;
    ledger_.add_note(concat("From some point on, launches were only timed: ", error.what(), "."));
  }
  held_ns_ += machine_.now_ns() - start_ns;
}

// Whether the call is no part of a setup, and --skip and --nvtx let it through.
bool Recorder::admit(std::uint32_t call) {
  const std::int64_t number = ++launches_;
  if (number == 1) first_launch_ns_ = machine_.now_ns();
  const bool is_admitted =
      !is_in_setup_ && number > settings_.skip && (!settings_.nvtx_range || ranges_.is_open(*settings_.nvtx_range));
  if (settings_.admits_only_some()) ledger_.set_admitting(is_admitted, call);
  return is_admitted;
}

Director& Recorder::director_of(Handle context) {
  if (const auto found = directors_.find(context); found != directors_.end()) return *found->second;
  std::unique_ptr<Director> director;
  if (settings_.extent == Extent::function) {
    director = std::make_unique<FunctionDirector>(settings_, machine_, ledger_, context);
  } else {
    director = std::make_unique<ProgramDirector>(settings_, machine_, ledger_, context);
  }
  return *(directors_[context] = std::move(director));
}

void Recorder::capture_began() {
  attempt([&] {
    const std::lock_guard lock(mutex_);
    if (captures_++ > 0) return 0;
    for (auto& entry : directors_) machine_.within(entry.first, [&] { entry.second->before_capture(); });
    return 0;
  });
}

void Recorder::capture_ended() {
  const std::lock_guard lock(mutex_);
  if (captures_ > 0) --captures_;
}

void Recorder::before_graph(std::uint32_t call, Handle context, Handle graph) {
  attempt([&]() -> std::int64_t {
    const bool is_wanted = admit(call);
    CallNote note{.id = call, .ranges = ranges_.names(), .is_graph = true};
    const std::lock_guard lock(mutex_);
    std::int64_t waited_ns = 0;
    if (is_active_ && captures_ == 0 && context != nullptr) {
      Director& director = director_of(context);
      waited_ns = -director.waited_ns();
      director.before_graph(graph, is_wanted, note);
      waited_ns += director.waited_ns();
    }
    ledger_.add_call(std::move(note));
    return waited_ns;
  });
}

void Recorder::after_graph(std::uint32_t call, Handle context, bool failed) {
  if (failed) ledger_.expect_no_record(call);
  const std::lock_guard lock(mutex_);
  if (const auto found = directors_.find(context); found != directors_.end()) found->second->work_was_launched();
}

std::optional<Alteration> Recorder::before_launch(LaunchCall& call) {
  Director::Decision decision;
  attempt([&]() -> std::int64_t {
    call.launch.code = reinterpret_cast<std::uintptr_t>(call.function);
    CallNote note{.id = call.id, .code = call.launch.code, .dynamic_shared_bytes = call.launch.dynamic_shared_bytes};
    ledger_.add_code(call.launch, call.id, call.is_captured);
    if (call.is_captured) return 0;
    const bool is_wanted = admit(call.id) && ledger_.accepts_kernel(call.launch.name);
    note.ranges = ranges_.names();

    std::unique_lock lock(mutex_);
    call.is_alone = launches_under_way_++ == 0;
    std::int64_t waited_ns = 0;
    // Waiting for the GPU would break another stream's capture too.
    if (is_active_ && captures_ == 0 && call.context != nullptr) {
      Director& director = director_of(call.context);
      waited_ns = -director.waited_ns();
      decision = director.before_launch(call, is_wanted, note);
      waited_ns += director.waited_ns();
    }
    if (decision.needs_follow_up) {
      following_thread_ = std::this_thread::get_id();
      lock.release();
    }
    ledger_.add_call(std::move(note));
    return waited_ns;
  });
  return decision.alteration;
}

void Recorder::after_launch(const LaunchCall& call, bool failed) {
  if (call.is_captured) return;
  --launches_under_way_;
  attempt([&]() -> std::int64_t {
    const bool follows = following_thread_ == std::this_thread::get_id();
    const auto lock = follows ? std::unique_lock(mutex_, std::adopt_lock) : std::unique_lock(mutex_);
    following_thread_ = std::thread::id();
    if (failed) ledger_.expect_no_record(call.id);
    const auto found = directors_.find(call.context);
    if (found == directors_.end()) return 0;
    Director& director = *found->second;
    const std::int64_t waited_ns = director.waited_ns();
    if (follows) director.after_launch(call, failed);
    director.launched(call);
    return director.waited_ns() - waited_ns;
  });
}

NextStep Recorder::after_call() {
  const std::lock_guard lock(mutex_);
  if (captures_ > 0) {
    ledger_.add_note("The recording ended while a graph was being captured, so the GPU was not waited for.");
    ++calls_;
    return NextStep::end;
  }
  bool is_at_rest = true;
  for (auto& entry : directors_) machine_.within(entry.first, [&] { is_at_rest &= entry.second->has_come_to_rest(); });
  if (!is_at_rest) return NextStep::ask_again;
  ++calls_;
  if (!is_active_) return NextStep::end;
  bool is_wanted = false;
  for (auto& entry : directors_) machine_.within(entry.first, [&] { is_wanted |= entry.second->wants_another_call(); });
  return is_wanted ? NextStep::call : NextStep::end;
}

void Recorder::close_contexts(Handle only) {
  const std::lock_guard lock(mutex_);
  for (auto entry = directors_.begin(); entry != directors_.end();) {
    if (only != nullptr && entry->first != only) {
      ++entry;
      continue;
    }
    auto node = directors_.extract(entry++);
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
  context_ending(nullptr);
  held_ns_ = held_ns;
}

std::optional<Snapshot> Recorder::snapshot(bool last) {
  if (const std::int64_t missing = launches_ - ledger_.records(); last && missing > 0) {
    ledger_.add_note(concat(
        missing, " launches left no record: they failed or had not ended, or another profiler took CUPTI over."));
  }
  std::optional<Snapshot> snapshot = ledger_.snapshot(last);
  if (!snapshot || launches_ == 0) return snapshot;
  if (settings_.extent == Extent::function) {
    reduce_to_one_call(snapshot->report, std::max<std::int64_t>(1, calls_));
    return snapshot;
  }
  const auto microseconds = [](std::int64_t nanoseconds) {
    return static_cast<double>(std::max<std::int64_t>(0, nanoseconds)) / 1000;
  };
  const std::int64_t now_ns = machine_.now_ns();
  const std::int64_t end_ns = finish_ns_ != 0 ? finish_ns_.load() : now_ns;
  const double run_us = microseconds(end_ns - first_launch_ns_);
  snapshot->report.runs.front().program->overhead = {
      run_us, std::min(run_us, microseconds(held_ns_) + ledger_.experiments_us()), microseconds(now_ns - end_ns)};
  return snapshot;
}

}  // namespace warpbound
