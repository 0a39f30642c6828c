#include "analyzer/recorder/director.hpp"

#include <utility>

#include "models/base/strings.hpp"
#include "models/program/collectives.hpp"

namespace warpbound {
namespace {

// A program this young may end before its first samples have been read, so it waits for them.
constexpr double kYoungSeconds = 0.5;
// For how long new kernels may wait for the sampler in all, besides the first.
constexpr double kMostWaitSeconds = 1;
// Counting begins when this much of the kernel time has samples, or more windows have brought nothing.
constexpr double kEnoughSampled = 0.9;
constexpr int kEnoughWindows = 5;
// Each round of counting costs about a second, so a further one needs this much running time behind it, or targets that
// outweigh all that ran before the last by this much.
constexpr double kSecondsPerRound = 30;
constexpr double kOutweighs = 10;
// The experiments are over when this part of a loop's period has passed without one.
constexpr std::int64_t kPartOfAPeriod = 2;

}  // namespace

template <class Work>
void Director::attempt(std::string_view failure, bool& stays_on, Work work) {
  try {
    if (stays_on) work();
  } catch (const std::exception& error) {
    stays_on = false;
    place_.ledger.add_note(concat(failure, ": ", error.what(), "."));
  }
}

Director::Director(const ProfileSettings& settings, Machine& machine, Ledger& ledger, Handle context)
    : place_(settings, machine, ledger, context),
      may_prove_(settings.prove),
      wants_stalls_(settings.lines_folder.has_value()),
      may_count_(settings.counts()) {
  attempt("No experiments", may_prove_, [&] { experimenter_.emplace(place_); });
  if (settings.samples()) sampling_.emplace(place_);
}

double Director::seconds_since_first() const {
  return static_cast<double>(place_.machine.now_ns() - first_launch_ns_.value_or(0)) / 1e9;
}

bool Director::is_young() const { return seconds_since_first() - waited_for_sampler_s_ < kYoungSeconds; }

bool Director::is_collective_name(std::string_view name) {
  const auto [entry, is_new] = collectives_.try_emplace(std::hash<std::string_view>()(name));
  if (is_new) entry->second = is_collective(name);
  return entry->second;
}

void Director::note_sampling_failure() {
  if (!sampling_ || !sampling_->has_failed()) return;
  place_.ledger.add_note(
      concat("No sampling: ", *sampling_->failure(), ".", place_.settings.prove ? "" : " --prove needs no counters."));
  sampling_.reset();
}

// Any kernel may run only once, so each gets a window on sight.
void Director::make_way_for_new_kernel(bool is_eager) {
  const bool is_first = !first_launch_ns_;
  const bool is_thorough = !place_.settings.sample_only;
  const bool may_wait =
      is_first || (waited_for_sampler_s_ < kMostWaitSeconds && (!is_eager || (is_thorough && is_young())));
  if (may_wait && !is_first && is_thorough) place_.becomes_idle();
  const double seconds = place_.pause_for([&] { sampling_->before_new_launch(may_wait); });
  if (may_wait && !is_first) waited_for_sampler_s_ += seconds;
}

// A program may queue all its launches before one has run, so now and then it waits for their records.
bool Director::catch_up() {
  if (counting_rounds_ > 0 || stream_.launches_since_new() < next_catch_up_) return false;
  next_catch_up_ = 2 * stream_.launches_since_new();
  if (!place_.becomes_idle()) return false;
  if (is_young() && !open_) waited_for_sampler_s_ += place_.pause_for([&] { sampling_->drain(); });
  place_.machine.flush_records();
  return true;
}

void Director::review_samples() {
  const bool has_new_records = catch_up();
  const int windows = place_.ledger.settled_windows();
  if (std::exchange(reviewed_windows_, windows) == windows && !has_new_records) return;
  open_ = place_.ledger.open_kernels_of(place_.instruments->gpu());
  std::erase_if(open_->targets, [&](std::uint64_t target) { return tried_targets_.contains(target); });
  if (open_->sampled_share < kEnoughSampled && sampling_->windows_since_new() < kEnoughWindows) open_.reset();
}

void Director::begin_stalls() {
  if (!place_.becomes_idle()) return;
  end_counting();
  if (sampling_) place_.pause_for([&] { sampling_->suspend(); });
  attempt("No source lines", wants_stalls_,
          [&] { place_.pause_for([&] { stalls_ = place_.instruments->make_stall_sampler(); }); });
  stall_launches_left_ = stream_.period();
  if (!stalls_ && sampling_) sampling_->resume();
}

void Director::end_stalls() {
  attempt("No source lines", wants_stalls_,
          [&] { place_.pause_for([&] { place_.ledger.add_stalls(place_.instruments->gpu(), stalls_->stop()); }); });
  wants_stalls_ = false;
  stalls_.reset();
  if (sampling_) sampling_->resume();
}

bool Director::is_worth_counting() const {
  if (!open_ || open_->targets.empty() || !open_->are_established || since_graph_ <= stream_.period()) return false;
  return seconds_since_first() >= kSecondsPerRound * counting_rounds_ ||
         open_->targets_us >= kOutweighs * counted_program_us_;
}

void Director::make_way_for_counting() {
  is_counting_due_ = true;
  if (is_young()) {
    place_.pause_for([&] { sampling_->suspend(); });
  } else {
    sampling_->make_way_for_counting();
  }
}

void Director::begin_counting() {
  is_counting_due_ = false;
  if (place_.becomes_idle()) {
    ++counting_rounds_;
    counted_program_us_ = open_->program_us;
    tried_targets_.insert(open_->targets.begin(), open_->targets.end());
    attempt("Counting stopped", may_count_, [&] { counter_.emplace(place_, open_->targets, stream_.period()); });
  }
  open_.reset();
  if (!counter_) sampling_->resume();
}

void Director::end_counting() {
  if (!counter_) return;
  attempt("The last counters were lost", may_count_, [&] { counter_->close(); });
  place_.pause_for([&] { counter_.reset(); });
  if (sampling_) sampling_->resume();
}

void Director::steer(bool is_new, bool is_eager) {
  if (stalls_ && --stall_launches_left_ <= 0 && place_.becomes_idle()) end_stalls();
  if (counter_ && (counter_->is_done() || !may_count_)) end_counting();
  if (is_new && is_sampling()) make_way_for_new_kernel(is_eager);
  note_sampling_failure();
  if (!first_launch_ns_) first_launch_ns_ = place_.machine.now_ns();

  // Experiments come first: counters in use would disturb their times.
  const bool is_settled =
      stream_.is_steady() && (!experimenter_ || experimenter_->is_quiet_for(stream_.period() / kPartOfAPeriod));
  if (is_settled && (wants_stalls_ || may_count_) && is_sampling()) review_samples();
  if (is_settled && wants_stalls_ && !stalls_ &&
      (sampling_ ? open_ && is_sampling() : !counter_ || !counter_->is_open()))
    begin_stalls();
  if (!may_count_ || counter_ || stalls_ || !is_eager) return;
  if (!sampling_) {
    attempt("Counting stopped", may_count_, [&] { counter_.emplace(place_); });
    return;
  }
  if (is_settled && !is_counting_due_ && is_worth_counting()) make_way_for_counting();
  if (is_counting_due_ && sampling_->is_suspended()) begin_counting();
}

Director::Decision Director::before_launch(LaunchCall& call, bool is_wanted, CallNote& note) {
  LaunchRecord& launch = call.launch;
  launch.gpu = place_.instruments->gpu();
  if (!is_wanted) return {};
  if (is_collective_name(launch.name)) {
    if (place_.settings.prove) place_.ledger.refuse_experiment(key_of(launch), NoExperiment::collective);
    return {};
  }
  const LaunchStream::Step step = stream_.add(key_of(launch), launch.code);
  note.site = launch.site = step.site;
  ++since_graph_;
  steer(step.is_new, true);

  note.is_stall_sampled = stalls_ != nullptr;
  if (counter_) attempt("Counting stopped", may_count_, [&] { note.is_counted = counter_->before_launch(call); });
  is_counting_launch_ = note.is_counted;
  if (note.is_counted) return {true};
  if (!experimenter_ || !may_prove_ || stalls_) return {};
  const std::optional<Alteration> alteration = experimenter_->before_launch(call, note);
  return {alteration.has_value(), alteration};
}

void Director::after_launch(const LaunchCall& call, bool failed) {
  if (std::exchange(is_counting_launch_, false)) {
    attempt("Counting stopped", may_count_, [&] { counter_->after_launch(); });
  } else {
    attempt("The experiments stopped", may_prove_, [&] { experimenter_->after_launch(call, failed); });
  }
}

void Director::launched(const LaunchCall& call) {
  if (is_collective_name(call.launch.name)) place_.instruments->mark_collective(call.stream);
  graph_launched();
}

void Director::before_graph(Handle graph, bool is_wanted, CallNote& note) {
  since_graph_ = 0;
  before_capture();
  if (!is_wanted) return;
  const auto key = reinterpret_cast<std::uintptr_t>(graph);
  steer(stream_.add(key, key).is_new, false);
  note.is_stall_sampled = stalls_ != nullptr;
}

void Director::graph_launched() {
  if (sampling_) sampling_->after_launch();
}

void Director::before_capture() {
  if (std::exchange(is_counting_due_, false) && sampling_) sampling_->resume();
  if (!counter_ || (counter_->is_open() && !place_.becomes_idle())) return;
  if (sampling_) {
    end_counting();
  } else {
    attempt("Counting stopped", may_count_, [&] { counter_->close(); });
  }
}

void Director::finish(bool may_wait) {
  if (sampling_) sampling_->suspend();
  note_sampling_failure();
  sampling_.reset();
  if (!may_wait) return;
  if (stalls_) end_stalls();
  end_counting();
}

}  // namespace warpbound
