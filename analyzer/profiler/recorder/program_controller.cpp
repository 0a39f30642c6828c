#include "analyzer/profiler/recorder/program_controller.hpp"

#include <utility>

namespace warpbound {
namespace {

// A process that has used this much CPU time, as one that has loaded a framework has, will hardly end at once.
constexpr double kLongRunningSeconds = 2;
constexpr std::int64_t kLargeGridBlocks = 4096;
constexpr int kMostStallRounds = 32;
constexpr std::size_t kMostInSmallLoops = 4096;
// Counting may begin once this share of the kernel time has samples, or this many windows have brought nothing new.
constexpr double kEnoughSampled = 0.75;
constexpr int kEnoughWindows = 3;
// A round of counting costs about a second. Each further one therefore needs this much more running time, or targets
// that have run this many times as long as all kernels had before the last round.
constexpr double kSecondsPerRound = 30;
constexpr double kOutweighs = 10;
// The experiments yield to the counters once a sixth of the loop's period has passed without a new point.
constexpr std::int64_t kPartOfAPeriod = 6;

// A recorded block of code may end at once, however long its process has run.
bool is_long_running(const ProfileSettings& settings, Machine& machine) {
  return machine.processor_seconds() > kLongRunningSeconds && !settings.lines &&
         (settings.extent == Extent::program || settings.samples_only());
}

// Experiments and stalls use up much of a short program, and a user who asks for them accepts a delay.
bool may_delay_program(const ProfileSettings& settings) { return settings.prove || settings.lines; }

}  // namespace

ProgramController::ProgramController(const ProfileSettings& settings, Machine& machine, TraceCollector& collector,
                                     Handle context)
    : ContextController(settings, machine, collector, context, {settings.counts(), "Counting stopped"},
                        {settings.prove, "No experiments"}),
      launch_windows_(!settings.samples_only() || settings.lines, is_long_running(settings, machine)) {
  attempt(experiments_, [&] { experimenter_.emplace(context_); });
  if (!settings.samples()) return;
  sampling_.emplace(context_);
  state_ = State::sampling;
}

ContextController::Decision ProgramController::before_launch(LaunchCall& call, bool is_wanted, CallInfo& info) {
  LaunchRecord& launch = call.launch;
  if (experimenter_) experimenter_->saw_launch(call.stream);
  if (!may_touch(launch, is_wanted)) return {};
  const GroupKey key = key_of(launch);
  const LaunchStream::Step step = stream_.add(key, launch.code);
  info.site = launch.site = step.site;
  ++launches_since_graph_;

  if (info.is_in_small_loop && in_small_loops_.size() < kMostInSmallLoops) in_small_loops_.insert(key);
  advance(key, step.is_new, kind_of(launch, info));
  launch_windows_.add_launch(key, info.is_in_small_loop);

  if (state_ == State::sampling_stalls) info.stall_round = stall_round_;
  if (!call.is_alone) return {};
  if (count(call, info)) return {FollowUp::end_counted_range};
  // Counters in use would disturb an experiment's times. Counting without a sampler never ends, so it is not waited
  // for.
  const bool must_pause = state_ == State::sampling_stalls || (state_ == State::counting && sampling_);
  return experiments_.is_on() && !must_pause ? experiment(call, info) : Decision{};
}

LaunchWindowPlan::Kind ProgramController::kind_of(const LaunchRecord& launch, const CallInfo& info) const {
  using enum LaunchWindowPlan::Kind;
  const CallOrigin& origin = info.origin;
  // The process's first operator began before any was watched.
  const bool is_first = !first_launch_ns_ && origin.caller != nullptr && contains(launch.name, "2at6native");
  if (counts_frameworks() || info.is_in_small_loop ||
      (!is_first && (origin.caller == nullptr || !is_from_framework(*origin.caller))))
    return volume(launch.grid) >= kLargeGridBlocks ? large : small;
  return contains(launch.name, "FillFunctor") || contains(launch.name, "distribution_") ? filling : of_model;
}

void ProgramController::before_graph(Handle graph, bool is_wanted, CallInfo& info) {
  launches_since_graph_ = 0;
  before_capture();
  if (experimenter_) experimenter_->saw_launch(std::nullopt);
  if (!is_wanted) return;
  const auto key = reinterpret_cast<std::uintptr_t>(graph);
  advance(key, stream_.add(key, key).is_new, LaunchWindowPlan::Kind::graph);
  if (state_ == State::sampling_stalls) info.stall_round = stall_round_;
}

void ProgramController::work_was_launched() {
  if (sampling_) sampling_->after_launch(stream_.is_steady());
}

void ProgramController::before_capture() {
  if (state_ == State::preparing_passes) cancel_passes();
  if (!counter_ || (counter_->is_open() && !context_.wait_until_idle())) return;
  if (sampling_) {
    end_counting();
  } else {
    attempt(counting_, [&] { counter_->close(); });
  }
}

bool ProgramController::allows_rest() {
  // Counting without a sampler never ends.
  if (state_ == State::counting && !sampling_) {
    before_capture();
    return !counter_ || !counter_->is_open();
  }
  if (state_ != State::sampling) return state_ == State::idle;
  // The few launches of a short program are needed for its verdicts.
  const bool may_count_soon = counting_.is_on() && counting_rounds_ == 0 && launches_since_graph_ > stream_.period() &&
                              may_end_soon() && (!unsettled_ || !unsettled_->targets.empty());
  return !may_count_soon && !launch_windows_.awaits_samples() && !sampling_->has_open_window();
}

void ProgramController::finish(bool may_wait) {
  if (sampling_) sampling_->suspend();
  drop_failed_sampler();
  sampling_.reset();
  if (may_wait && stalls_) end_stalls();
  if (may_wait && counter_) end_counting();
}

void ProgramController::advance(GroupKey key, bool is_new, LaunchWindowPlan::Kind kind) {
  has_kernel_without_stalls_ |= is_new;
  leave_finished_state(is_new);
  if (is_new && sampling_) sampling_->saw_new_kernel();
  if (is_sampling()) offer_window(key, is_new, kind);
  drop_failed_sampler();
  if (!first_launch_ns_) first_launch_ns_ = context_.machine.now_ns();
  enter_next_state(kind);
}

void ProgramController::leave_finished_state(bool is_new) {
  const bool has_new_peers = counting_.is_on() && must_not_count();
  switch (state_) {
    case State::idle:
    case State::sampling: break;
    case State::sampling_stalls:
      if ((--stall_launches_left_ <= 0 || is_new) && context_.wait_until_idle()) end_stalls();
      break;
    case State::preparing_passes:
      if (has_new_peers) cancel_passes();
      break;
    case State::counting:
      if ((has_new_peers && context_.wait_until_idle()) || counter_->is_done() ||
          (!counting_.is_on() && context_.wait_until_idle()))
        end_counting();
      break;
  }
  if (has_new_peers) counting_.state = Feature::State::off;
}

// One launch may pass through several transitions.
void ProgramController::enter_next_state(LaunchWindowPlan::Kind kind) {
  // The experiments first time each of their points once, and go on after the counters have had their turn.
  const bool is_settled =
      stream_.is_steady() && (!experimenter_ || experimenter_->has_repeated_for(stream_.period() / kPartOfAPeriod));
  if (is_settled && counting_.is_on() && is_sampling()) review_samples();

  const bool is_between_passes = state_ == State::counting && !sampling_ && !counter_->is_open();
  const bool are_counters_free = is_sampling() || state_ == State::idle || is_between_passes;
  if (source_lines_.is_on() && has_kernel_without_stalls_ && is_settled && are_counters_free) begin_stalls();

  if (!counting_.is_on() || kind == LaunchWindowPlan::Kind::graph) return;
  if (state_ == State::idle) begin_counting_all();
  if (state_ == State::sampling && is_settled && is_worth_counting()) prepare_passes();
  if (state_ == State::preparing_passes && sampling_->is_suspended()) begin_counting_targets();
}

void ProgramController::begin_stalls() {
  if (!context_.wait_until_idle()) return;
  if (state_ == State::counting) end_counting();
  if (sampling_) context_.pause_for([&] { sampling_->suspend(); });
  attempt(source_lines_, [&] { context_.pause_for([&] { stalls_ = context_.instruments->make_stall_sampler(); }); });
  stall_launches_left_ = stream_.period();
  has_kernel_without_stalls_ = false;
  stall_round_ = context_.collector.begin_stall_round();
  state_ = State::sampling_stalls;
  if (!stalls_) resume_sampling();
}

void ProgramController::end_stalls() {
  attempt(source_lines_,
          [&] { context_.pause_for([&] { context_.collector.add_stalls(stall_round_, stalls_->stop()); }); });
  if (stall_round_ + 1 >= kMostStallRounds) source_lines_.state = Feature::State::off;
  stalls_.reset();
  next_catch_up_ = 0;
  set_up_sampler_early();
  resume_sampling();
}

void ProgramController::prepare_passes() {
  state_ = State::preparing_passes;
  if (may_end_soon()) {
    context_.pause_for([&] { sampling_->suspend(); });
  } else {
    sampling_->hand_over_to_counting();
  }
}

void ProgramController::cancel_passes() {
  unsettled_.reset();
  context_.pause_for([&] {
    sampling_->suspend();  // This waits for a preparation that is under way.
    context_.instruments->forget_passes();
  });
  resume_sampling();
}

void ProgramController::begin_counting_targets() {
  ++counting_rounds_;
  counted_program_us_ = unsettled_->program_us;
  if (!context_.wait_until_idle()) {
    context_.collector.add_note(
        "A round of counting was given up, because a collective or a long kernel kept the GPU busy.");
    cancel_passes();
    return;
  }
  tried_targets_.insert(unsettled_->targets.begin(), unsettled_->targets.end());
  attempt(counting_, [&] { counter_.emplace(context_, unsettled_->targets, stream_.period()); });
  unsettled_.reset();
  state_ = State::counting;
  if (!counter_) resume_sampling();
}

void ProgramController::begin_counting_all() {
  attempt(counting_, [&] { counter_.emplace(context_); });
  if (counter_) state_ = State::counting;
}

void ProgramController::end_counting() {
  close_last_pass();
  context_.pause_for([&] { counter_.reset(); });
  set_up_sampler_early();
  resume_sampling();
}

void ProgramController::resume_sampling() {
  state_ = sampling_ ? State::sampling : State::idle;
  if (sampling_) sampling_->resume();
}

void ProgramController::drop_failed_sampler() {
  if (!sampling_ || !sampling_->has_failed()) return;
  context_.collector.add_note(concat("No sampling: ", *sampling_->failure(), ".",
                                     context_.settings.prove ? "" : " --prove needs no counters."));
  sampling_.reset();
  if (state_ == State::sampling || state_ == State::preparing_passes) state_ = State::idle;
  context_.instruments->forget_passes();
}

double ProgramController::seconds_since_first() const {
  return static_cast<double>(context_.machine.now_ns() - first_launch_ns_.value_or(0)) / 1e9;
}

bool ProgramController::may_end_soon() const {
  return may_delay_program(context_.settings) || launch_windows_.may_end_soon(seconds_since_first());
}

bool ProgramController::is_worth_counting() const {
  if (!unsettled_ || unsettled_->targets.empty() || launches_since_graph_ <= stream_.period()) return false;
  if (!unsettled_->are_established && !may_delay_program(context_.settings)) return false;
  return seconds_since_first() >= kSecondsPerRound * counting_rounds_ ||
         unsettled_->targets_us >= kOutweighs * counted_program_us_;
}

// Nobody can edit the kernels of PyTorch's operators, so those of a whole model are counted only on request, or once
// that costs little beside its run.
bool ProgramController::counts_frameworks() const {
  const ProfileSettings& settings = context_.settings;
  return may_delay_program(settings) || settings.counts_with_peers() || settings.kernel ||
         (first_launch_ns_ && seconds_since_first() >= kSecondsPerRound);
}

// Setting the sampler up in the background would stop whichever kernel is running for some milliseconds.
void ProgramController::set_up_sampler_early() {
  if (sampling_ && may_delay_program(context_.settings)) context_.pause_for([&] { sampling_->set_up(); });
}

void ProgramController::offer_window(GroupKey key, bool is_new, LaunchWindowPlan::Kind kind) {
  using Request = LaunchWindowPlan::Request;
  const Request request = launch_windows_.request_for(key, is_new, kind, first_launch_ns_ ? seconds_since_first() : 0);
  if (request == Request::none) return;
  const bool waits = request == Request::wait;
  const auto has_samples = [&] { return !is_new && context_.collector.has_samples(key); };
  // If it were queued behind other work, the launch would not run while its window is open.
  if (waits && !has_samples() && !context_.settings.samples_only() && !context_.collector.has_peers())
    context_.wait_until_idle();
  const double seconds = context_.pause_for([&] {
    if (waits && !is_new && !has_samples()) sampling_->drain();  // The window that is being read may hold this kernel.
    if (has_samples()) {
      launch_windows_.was_sampled(key);
    } else {
      sampling_->open_launch_window(waits);
    }
  });
  launch_windows_.add_wait(seconds);
}

// A program may queue all its launches before one has run, so this waits for their records now and then.
bool ProgramController::catch_up() {
  if (counting_rounds_ > 0 || stream_.launches_since_new() < next_catch_up_) return false;
  next_catch_up_ = 2 * stream_.launches_since_new();
  if (!context_.wait_until_idle()) return false;
  if (!unsettled_ && may_end_soon()) launch_windows_.add_wait(context_.pause_for([&] { sampling_->drain(); }));
  context_.machine.flush_records();
  return true;
}

void ProgramController::review_samples() {
  const bool has_new_records = catch_up();
  const int windows = context_.collector.settled_windows();
  if (std::exchange(reviewed_windows_, windows) == windows && !has_new_records) return;
  unsettled_ = unsettled_kernels(context_.collector.rows_of(context_.instruments->gpu()), [&](const GroupRow& row) {
    return !is_from_framework(row.kernel.observation) || in_small_loops_.contains(row.key) || counts_frameworks();
  });
  std::erase_if(unsettled_->targets, [&](std::uint64_t target) { return tried_targets_.contains(target); });
  if (unsettled_->sampled_share < kEnoughSampled && sampling_->windows_since_new() < kEnoughWindows) unsettled_.reset();
}

}  // namespace warpbound
