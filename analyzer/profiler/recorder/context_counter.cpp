#include "analyzer/profiler/recorder/context_counter.hpp"

#include <algorithm>
#include <cmath>

#include "models/base/strings.hpp"

namespace warpbound {

ContextCounter::ContextCounter(ProfiledContext& context, std::set<std::uint64_t> targets, std::int64_t period)
    : context_(context) {
  std::vector<std::string> notes;
  context.pause_for([&] {
    const std::size_t untargeted = context.settings.replays() ? 1 : PassScheduler::kLaunchesPerPass;
    context.instruments->prepare_passes(targets.empty() ? untargeted
                                                        : std::max(targets.size(), TargetedPasses::kMostTargets));
    passes_ = context.instruments->make_pass_counter(notes);
  });
  for (const std::string& note : notes) context.collector.add_note(note);
  if (targets.empty()) {
    // There is one extra pass: the first is counted again at the end, because a first launch finds cold caches.
    scheduler_.emplace(context.settings.replays() ? 1 : passes_->passes() + 1);
  } else {
    targeted_.emplace(std::move(targets), passes_->passes(), period);
  }
  began_ns_ = context.machine.now_ns();
}

void ContextCounter::collect() {
  const auto keys = std::exchange(counted_, {});
  std::vector<Readings> ranges = passes_->close();
  if (keys.empty()) return;
  if (ranges.size() != keys.size()) {
    context_.collector.add_note(
        concat("CUPTI returned ", ranges.size(), " ranges for ", keys.size(), " launches, so they were not used."));
    return;
  }
  if (context_.settings.replays()) {  // A replayed launch leaves no record of its own.
    replayed_.time_us = ranges.front().counters.or_zero(Counter::duration_us);
    const std::int64_t now_ns = context_.machine.now_ns();
    context_.collector.add_launch(replayed_,
                                  {keys.front().second, now_ns - std::llround(1000 * replayed_.time_us), now_ns});
  }
  for (std::size_t range = 0; range < keys.size(); ++range)
    context_.collector.add_readings(keys[range].first, keys[range].second, std::move(ranges[range]));
}

void ContextCounter::close() {
  if (!std::exchange(is_open_, false)) return;
  targeted_ ? targeted_->closed() : scheduler_->closed();
  spent_s_ += context_.pause_for([&] { collect(); });
}

void ContextCounter::open(int pass) {
  const double seconds = context_.pause_for([&] { passes_->open(pass % passes_->passes()); });
  if (std::exchange(is_set_up_, true)) spent_s_ += seconds;  // Setting up is paid once, however little is counted.
  is_open_ = true;
  targeted_ ? targeted_->opened() : scheduler_->opened(pass);
}

PassScheduler::Step ContextCounter::plan(const LaunchRecord& launch) {
  const GroupKey key = key_of(launch);
  if (targeted_) return targeted_->plan(key, launch.site);
  PassScheduler::Moment moment = context_.collector.moment_of(key);
  if (const auto found = estimates_.find(key); found != estimates_.end()) {
    moment.kernel_us = std::max(moment.kernel_us, found->second.total_us += found->second.launch_us);
  }
  moment.elapsed_s = static_cast<double>(context_.machine.now_ns() - began_ns_) / 1e9;
  moment.spent_s = context_.settings.replays() ? 0 : spent_s_;
  // Every kind of work in one configuration needs passes of its own.
  planned_as_ = context_.collector.does_different_work(key) && !context_.settings.replays() ? launch.site : key;
  return scheduler_->plan(planned_as_, moment);
}

bool ContextCounter::before_launch(const LaunchCall& call) {
  const PassScheduler::Step step = plan(call.launch);
  if ((!step.close && !step.count) || !context_.wait_until_idle()) return false;
  if (step.close) close();
  if (!step.count) return false;

  if (step.open) open(*step.open);
  if (context_.settings.replays()) {
    const Resources resources = context_.instruments->resources_of(call.function);
    replayed_ = call.launch;
    replayed_.registers = resources.registers;
    replayed_.static_shared_bytes = resources.static_shared_bytes;
  } else {
    spent_s_ += context_.pause_for([&] { passes_->begin_range(); });
  }
  const GroupKey key = key_of(call.launch);
  targeted_ ? targeted_->counted(key, call.launch.site) : scheduler_->counted(planned_as_);
  counted_.emplace_back(key, call.id);
  launched_ns_ = context_.machine.now_ns();
  return true;
}

void ContextCounter::after_launch() {
  if (context_.settings.replays()) {
    close();
    return;
  }
  context_.wait_until_idle();
  constexpr double waking_us = 100;  // The wait includes CUPTI's own set-up of the range.
  estimates_[counted_.back().first].launch_us =
      std::max(0.0, microseconds(context_.machine.now_ns() - launched_ns_) - waking_us);
  spent_s_ += context_.pause_for([&] { passes_->end_range(); });
}

}  // namespace warpbound
