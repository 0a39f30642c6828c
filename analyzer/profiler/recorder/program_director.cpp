#include "analyzer/profiler/recorder/program_director.hpp"

#include <utility>

#include "models/base/strings.hpp"

namespace warpbound {
namespace {

// A process that has used this much, as one that has loaded a framework has, will hardly end at once.
constexpr double kSeasonedSeconds = 2;
constexpr std::int64_t kLargeGridBlocks = 4096;
constexpr int kMostStallRounds = 32;
// Counting begins when this much of the kernel time has samples, or more windows have brought nothing.
constexpr double kEnoughSampled = 0.75;
constexpr int kEnoughWindows = 3;
// Each round of counting costs about a second, so a further one needs this much running time behind it, or targets that
// outweigh all that ran before the last by this much.
constexpr double kSecondsPerRound = 30;
constexpr double kOutweighs = 10;
// The experiments make way when this part of a loop's period has passed without a new point.
constexpr std::int64_t kPartOfAPeriod = 6;

// A block of code that is recorded from within may end at once, however long its process has run.
bool is_seasoned(const ProfileSettings& settings, Machine& machine) {
  return machine.processor_seconds() > kSeasonedSeconds && !settings.lines &&
         (settings.extent == Extent::program || settings.samples_only());
}

// Experiments and stalls use up much of a short program, whose user has agreed to have it held up.
bool may_hold_up(const ProfileSettings& settings) { return settings.prove || settings.lines; }

}  // namespace

ProgramDirector::ProgramDirector(const ProfileSettings& settings, Machine& machine, Ledger& ledger, Handle context)
    : Director(settings, machine, ledger, context),
      glimpses_(!settings.samples_only() || settings.lines, is_seasoned(settings, machine)),
      may_prove_(settings.prove),
      wants_stalls_(settings.lines),
      may_count_(settings.counts()) {
  attempt("No experiments", may_prove_, [&] { experimenter_.emplace(place_); });
  if (settings.samples()) sampling_.emplace(place_);
}

double ProgramDirector::seconds_since_first() const {
  return static_cast<double>(place_.machine.now_ns() - first_launch_ns_.value_or(0)) / 1e9;
}

bool ProgramDirector::is_hasty() const {
  return may_hold_up(place_.settings) || glimpses_.is_hasty(seconds_since_first());
}

// Setting the sampler up in the background stops whichever kernel runs for some milliseconds.
void ProgramDirector::resume_sampling() {
  if (!sampling_) return;
  if (may_hold_up(place_.settings)) place_.pause_for([&] { sampling_->set_up(); });
  sampling_->resume();
}

void ProgramDirector::note_sampling_failure() {
  if (!sampling_ || !sampling_->has_failed()) return;
  place_.ledger.add_note(
      concat("No sampling: ", *sampling_->failure(), ".", place_.settings.prove ? "" : " --prove needs no counters."));
  sampling_.reset();
  place_.instruments->forget_passes();
}

void ProgramDirector::offer_window(GroupKey key, bool is_new, GlimpsePlan::Size size) {
  const GlimpsePlan::Claim claim = glimpses_.claim_for(key, is_new, size, first_launch_ns_ ? seconds_since_first() : 0);
  if (claim == GlimpsePlan::Claim::none) return;
  const bool waits = claim == GlimpsePlan::Claim::wait;
  const auto is_served = [&] { return !is_new && place_.ledger.has_samples(key); };
  // Behind other work, the launch would not run while its window is open.
  if (waits && !is_served() && !place_.settings.samples_only() && !place_.ledger.has_peers()) place_.becomes_idle();
  const double seconds = place_.pause_for([&] {
    if (waits && !is_new && !is_served()) sampling_->drain();  // The window that is being read may hold it.
    if (is_served()) {
      glimpses_.was_sampled(key);
    } else {
      sampling_->glimpse(waits);
    }
  });
  if (first_launch_ns_) glimpses_.add_wait(seconds);
}

// A program may queue all its launches before one has run, so now and then it waits for their records.
bool ProgramDirector::catch_up() {
  if (counting_rounds_ > 0 || stream_.launches_since_new() < next_catch_up_) return false;
  next_catch_up_ = 2 * stream_.launches_since_new();
  if (!place_.becomes_idle()) return false;
  if (!open_ && is_hasty()) glimpses_.add_wait(place_.pause_for([&] { sampling_->drain(); }));
  place_.machine.flush_records();
  return true;
}

void ProgramDirector::review_samples() {
  const bool has_new_records = catch_up();
  const int windows = place_.ledger.settled_windows();
  if (std::exchange(reviewed_windows_, windows) == windows && !has_new_records) return;
  open_ = open_kernels(place_.ledger.rows_of(place_.instruments->gpu()));
  std::erase_if(open_->targets, [&](std::uint64_t target) { return tried_targets_.contains(target); });
  if (open_->sampled_share < kEnoughSampled && sampling_->windows_since_new() < kEnoughWindows) open_.reset();
}

void ProgramDirector::begin_stalls() {
  if (!place_.becomes_idle()) return;
  end_counting();
  if (sampling_) place_.pause_for([&] { sampling_->suspend(); });
  attempt("No source lines", wants_stalls_,
          [&] { place_.pause_for([&] { stalls_ = place_.instruments->make_stall_sampler(); }); });
  stall_launches_left_ = stream_.period();
  lacks_stalls_ = false;
  stall_round_ = place_.ledger.begin_stall_round();
  if (!stalls_ && sampling_) sampling_->resume();
}

void ProgramDirector::end_stalls() {
  attempt("No source lines", wants_stalls_,
          [&] { place_.pause_for([&] { place_.ledger.add_stalls(stall_round_, stalls_->stop()); }); });
  wants_stalls_ = wants_stalls_ && stall_round_ + 1 < kMostStallRounds;
  stalls_.reset();
  next_catch_up_ = 0;
  resume_sampling();
}

bool ProgramDirector::is_worth_counting() const {
  if (!open_ || open_->targets.empty() || since_graph_ <= stream_.period()) return false;
  if (!open_->are_established && !may_hold_up(place_.settings)) return false;
  return seconds_since_first() >= kSecondsPerRound * counting_rounds_ ||
         open_->targets_us >= kOutweighs * counted_program_us_;
}

void ProgramDirector::make_way_for_counting() {
  is_counting_due_ = true;
  if (is_hasty()) {
    place_.pause_for([&] { sampling_->suspend(); });
  } else {
    sampling_->make_way_for_counting();
  }
}

void ProgramDirector::give_up_counting() {
  is_counting_due_ = false;
  open_.reset();
  if (!sampling_) return;
  place_.pause_for([&] {
    sampling_->suspend();  // which waits for the preparation
    place_.instruments->forget_passes();
  });
  sampling_->resume();
}

void ProgramDirector::begin_counting() {
  ++counting_rounds_;
  counted_program_us_ = open_->program_us;
  if (!place_.becomes_idle()) {
    place_.ledger.add_note(
        "A round of counting was given up, because a collective or a long kernel kept the GPU busy.");
    give_up_counting();
    return;
  }
  is_counting_due_ = false;
  tried_targets_.insert(open_->targets.begin(), open_->targets.end());
  attempt("Counting stopped", may_count_, [&] { counter_.emplace(place_, open_->targets, stream_.period()); });
  open_.reset();
  if (!counter_) sampling_->resume();
}

void ProgramDirector::end_counting() {
  if (!counter_) return;
  attempt("The last counters were lost", may_count_, [&] { counter_->close(); });
  place_.pause_for([&] { counter_.reset(); });
  resume_sampling();
}

void ProgramDirector::steer(GroupKey key, bool is_new, GlimpsePlan::Size size) {
  lacks_stalls_ |= is_new;
  if (may_count_ && must_not_count()) {
    if (is_counting_due_) give_up_counting();
    if (counter_ && place_.becomes_idle()) end_counting();
    may_count_ = false;
  }
  if (stalls_ && (--stall_launches_left_ <= 0 || is_new) && place_.becomes_idle()) end_stalls();
  if (counter_ && (counter_->is_done() || (!may_count_ && place_.becomes_idle()))) end_counting();
  if (is_new && sampling_) sampling_->saw_new_kernel();
  if (is_sampling()) offer_window(key, is_new, size);
  note_sampling_failure();
  if (!first_launch_ns_) first_launch_ns_ = place_.machine.now_ns();

  // Counters in use would disturb the experiments' times. These get each point once, make way, and then go on.
  const bool is_settled =
      stream_.is_steady() && (!experimenter_ || experimenter_->has_repeated_for(stream_.period() / kPartOfAPeriod));
  if (is_settled && may_count_ && is_sampling()) review_samples();
  if (wants_stalls_ && lacks_stalls_ && is_settled && !stalls_ &&
      (sampling_ ? is_sampling() : !counter_ || !counter_->is_open()))
    begin_stalls();
  if (!may_count_ || counter_ || stalls_ || size == GlimpsePlan::Size::graph) return;
  if (!sampling_) {
    attempt("Counting stopped", may_count_, [&] { counter_.emplace(place_); });
    return;
  }
  if (is_settled && !is_counting_due_ && is_worth_counting()) make_way_for_counting();
  if (is_counting_due_ && sampling_->is_suspended()) begin_counting();
}

Director::Decision ProgramDirector::before_launch(LaunchCall& call, bool is_wanted, CallNote& note) {
  LaunchRecord& launch = call.launch;
  if (experimenter_) experimenter_->saw_launch(call.stream);
  if (!may_touch(launch, is_wanted)) return {};
  const GroupKey key = key_of(launch);
  const LaunchStream::Step step = stream_.add(key, launch.code);
  note.site = launch.site = step.site;
  ++since_graph_;
  const bool is_large = volume(launch.grid) >= kLargeGridBlocks;
  steer(key, step.is_new, is_large ? GlimpsePlan::Size::large : GlimpsePlan::Size::small);

  if (stalls_) note.stall_round = stall_round_;
  if (counter_ && call.is_alone)
    attempt("Counting stopped", may_count_, [&] { note.is_counted = counter_->before_launch(call); });
  is_counting_launch_ = note.is_counted;
  if (note.is_counted) return {true};
  const bool are_counters_in_use = stalls_ || (sampling_ && counter_);
  if (!experimenter_ || !may_prove_ || are_counters_in_use || !call.is_alone) return {};
  const std::optional<Alteration> alteration = experimenter_->before_launch(call, note);
  return {note.point.has_value(), alteration};
}

void ProgramDirector::after_launch(const LaunchCall& call, bool failed) {
  if (std::exchange(is_counting_launch_, false)) {
    attempt("Counting stopped", may_count_, [&] { counter_->after_launch(); });
  } else {
    attempt("The experiments stopped", may_prove_, [&] { experimenter_->after_launch(call, failed); });
  }
}

void ProgramDirector::before_graph(Handle graph, bool is_wanted, CallNote& note) {
  since_graph_ = 0;
  before_capture();
  if (experimenter_) experimenter_->saw_launch(std::nullopt);
  if (!is_wanted) return;
  const auto key = reinterpret_cast<std::uintptr_t>(graph);
  steer(key, stream_.add(key, key).is_new, GlimpsePlan::Size::graph);
  if (stalls_) note.stall_round = stall_round_;
}

void ProgramDirector::work_was_launched() {
  if (sampling_) sampling_->after_launch(stream_.is_steady());
}

void ProgramDirector::before_capture() {
  if (is_counting_due_) give_up_counting();
  if (!counter_ || (counter_->is_open() && !place_.becomes_idle())) return;
  if (sampling_) {
    end_counting();
  } else {
    attempt("Counting stopped", may_count_, [&] { counter_->close(); });
  }
}

void ProgramDirector::finish(bool may_wait) {
  if (sampling_) sampling_->suspend();
  note_sampling_failure();
  sampling_.reset();
  if (!may_wait) return;
  if (stalls_) end_stalls();
  end_counting();
}

}  // namespace warpbound
