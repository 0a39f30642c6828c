#include "analyzer/profiler/recorder/context_counter.hpp"

#include <algorithm>
#include <cmath>

#include "models/base/strings.hpp"

namespace warpbound {

ContextCounter::ContextCounter(Workplace& place, std::set<std::uint64_t> targets, std::int64_t period) : place_(place) {
  std::vector<std::string> notes;
  place.pause_for([&] {
    const std::size_t untargeted = place.settings.replays() ? 1 : PassScheduler::kLaunchesPerPass;
    place.instruments->prepare_passes(targets.empty() ? untargeted
                                                      : std::max(targets.size(), TargetedPasses::kMostTargets));
    passes_ = place.instruments->make_pass_counter(notes);
  });
  for (const std::string& note : notes) place.ledger.add_note(note);
  if (targets.empty()) {
    // One more than there are: the first is counted again at the end, because a first launch is cold.
    scheduler_.emplace(place.settings.replays() ? 1 : passes_->passes() + 1);
  } else {
    targeted_.emplace(std::move(targets), passes_->passes(), period);
  }
  began_ns_ = place.machine.now_ns();
}

void ContextCounter::collect() {
  const auto keys = std::exchange(counted_, {});
  std::vector<Readings> ranges = passes_->close();
  if (keys.empty()) return;
  if (ranges.size() != keys.size()) {
    place_.ledger.add_note(
        concat("CUPTI returned ", ranges.size(), " ranges for ", keys.size(), " launches, so they were not used."));
    return;
  }
  if (place_.settings.replays()) {  // A replayed launch leaves no record of its own.
    replayed_.time_us = ranges.front().counters.or_zero(Counter::duration_us);
    const std::int64_t now_ns = place_.machine.now_ns();
    place_.ledger.add_launch(replayed_, {keys.front().second, now_ns - std::llround(1000 * replayed_.time_us), now_ns});
  }
  for (std::size_t range = 0; range < keys.size(); ++range)
    place_.ledger.add_readings(keys[range].first, keys[range].second, std::move(ranges[range]));
}

void ContextCounter::close() {
  if (!std::exchange(is_open_, false)) return;
  targeted_ ? targeted_->closed() : scheduler_->closed();
  spent_s_ += place_.pause_for([&] { collect(); });
}

void ContextCounter::open(int pass) {
  const double seconds = place_.pause_for([&] { passes_->open(pass % passes_->passes()); });
  if (std::exchange(is_set_up_, true)) spent_s_ += seconds;  // Setting up is paid once, however little is counted.
  is_open_ = true;
  targeted_ ? targeted_->opened() : scheduler_->opened(pass);
}

PassScheduler::Step ContextCounter::plan(const LaunchRecord& launch) {
  const GroupKey key = key_of(launch);
  if (targeted_) return targeted_->plan(key, launch.site);
  PassScheduler::Moment moment = place_.ledger.moment_of(key);
  if (const auto found = estimates_.find(key); found != estimates_.end()) {
    moment.kernel_us = std::max(moment.kernel_us, found->second.total_us += found->second.launch_us);
  }
  moment.elapsed_s = static_cast<double>(place_.machine.now_ns() - began_ns_) / 1e9;
  moment.spent_s = place_.settings.replays() ? 0 : spent_s_;
  // Every kind of work in one configuration needs passes of its own.
  planned_as_ = place_.ledger.does_different_work(key) && !place_.settings.replays() ? launch.site : key;
  return scheduler_->plan(planned_as_, moment);
}

bool ContextCounter::before_launch(const LaunchCall& call) {
  const PassScheduler::Step step = plan(call.launch);
  if ((!step.close && !step.count) || !place_.becomes_idle()) return false;
  if (step.close) close();
  if (!step.count) return false;

  if (step.open) open(*step.open);
  if (place_.settings.replays()) {
    const Resources resources = place_.instruments->resources_of(call.function);
    replayed_ = call.launch;
    replayed_.registers = resources.registers;
    replayed_.static_shared_bytes = resources.static_shared_bytes;
  } else {
    spent_s_ += place_.pause_for([&] { passes_->begin_range(); });
  }
  const GroupKey key = key_of(call.launch);
  targeted_ ? targeted_->counted(key, call.launch.site) : scheduler_->counted(planned_as_);
  counted_.emplace_back(key, call.id);
  launched_ns_ = place_.machine.now_ns();
  return true;
}

void ContextCounter::after_launch() {
  if (place_.settings.replays()) {
    close();
    return;
  }
  place_.becomes_idle();
  constexpr double waking_us = 100;  // The wait includes CUPTI's own set-up of the range.
  estimates_[counted_.back().first].launch_us =
      std::max(0.0, static_cast<double>(place_.machine.now_ns() - launched_ns_) / 1000 - waking_us);
  spent_s_ += place_.pause_for([&] { passes_->end_range(); });
}

}  // namespace warpbound
