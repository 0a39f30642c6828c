#include "analyzer/recorder/director.hpp"

#include <utility>

#include "models/base/strings.hpp"
#include "models/program/collectives.hpp"

namespace warpbound {
namespace {

// A program this young may end before its first samples have been read, so it waits for them.
constexpr double kYoungSeconds = 0.5;
// For how long new kernels may wait for the sampler in all, besides the first.
constexpr double kMostWaitSeconds = 0.3;
// Counting begins when this much of the kernel time has samples, or more bursts have brought nothing.
constexpr double kEnoughSampled = 0.9;
constexpr int kEnoughBursts = 3;
// Each round of counting costs about a second, so a further one needs this much running time behind it.
constexpr double kSecondsPerRound = 30;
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
  const bool may_wait = is_first || (waited_for_sampler_s_ < kMostWaitSeconds &&
                                     (!is_eager || (is_thorough && seconds_since_first() < kYoungSeconds)));
  if (may_wait && !is_first && is_thorough) place_.becomes_idle();
  const double seconds = place_.pause_for([&] { sampling_->before_new_launch(may_wait); });
  if (may_wait && !is_first) waited_for_sampler_s_ += seconds;
}

std::optional<OpenKernels> Director::review_samples() {
  if (!std::exchange(has_hurried_, true) && seconds_since_first() < kYoungSeconds && place_.becomes_idle())
    place_.pause_for([&] { sampling_->drain(); });
  if (std::exchange(reviewed_bursts_, place_.ledger.settled_bursts()) == place_.ledger.settled_bursts()) return open_;
  OpenKernels open = place_.ledger.open_kernels_of(place_.instruments->gpu());
  if (open.sampled_share < kEnoughSampled && sampling_->bursts_since_new() < kEnoughBursts) return std::nullopt;
  std::erase_if(open.targets, [&](std::uint64_t target) { return tried_targets_.contains(target); });
  return open;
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

void Director::begin_counting(const OpenKernels& open) {
  if (seconds_since_first() < kSecondsPerRound * counting_rounds_ || !place_.becomes_idle()) return;
  ++counting_rounds_;
  tried_targets_.insert(open.targets.begin(), open.targets.end());
  place_.pause_for([&] { sampling_->suspend(); });
  attempt("Counting stopped", may_count_, [&] { counter_.emplace(place_, open.targets, stream_.period()); });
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
  if (is_settled && (wants_stalls_ || may_count_) && is_sampling()) open_ = review_samples();
  if (is_settled && wants_stalls_ && !stalls_ && (sampling_ ? open_ && !counter_ : !counter_ || !counter_->is_open()))
    begin_stalls();
  if (!may_count_ || counter_ || stalls_ || !is_eager) return;
  if (!sampling_) {
    attempt("Counting stopped", may_count_, [&] { counter_.emplace(place_); });
  } else if (is_settled && open_ && !open_->targets.empty() && since_graph_ > stream_.period()) {
    begin_counting(*open_);
  }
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
