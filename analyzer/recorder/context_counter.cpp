#include "analyzer/recorder/context_counter.hpp"

#include <algorithm>
#include <cmath>

#include "models/base/strings.hpp"

namespace warpbound {

// Time that the profiler keeps the program waiting.
class ContextCounter::Pause {
 public:
  explicit Pause(ContextCounter& owner) : owner_(owner) {}
  Pause(const Pause&) = delete;
  Pause& operator=(const Pause&) = delete;
  ~Pause() {
    // The margin covers the GPU's wait for the program's next launch, whose queue was emptied.
    constexpr std::int64_t margin_ns = 100'000;
    const std::int64_t end_ns = owner_.machine_.now_ns();
    owner_.ledger_.add_pause(owner_.instruments_.gpu(), start_ns_, end_ns + margin_ns);
    if (!is_setting_up_) owner_.spent_s_ += static_cast<double>(end_ns - start_ns_) / 1e9;
  }

 private:
  ContextCounter& owner_;
  bool is_setting_up_ = !owner_.is_set_up_;  // That is paid once, however little is counted, so it is not charged.
  std::int64_t start_ns_ = owner_.machine_.now_ns();
};

ContextCounter::ContextCounter(Machine& machine, Instruments& instruments, const ProfileSettings& settings,
                               Ledger& ledger)
    : machine_(machine),
      instruments_(instruments),
      settings_(settings),
      ledger_(ledger),
      passes_(prepare_passes()),
      // One more than there are: the first is counted again at the end, because a first launch is cold.
      scheduler_(settings.replay ? 1 : passes_ + 1),
      began_ns_(machine.now_ns()) {}

int ContextCounter::prepare_passes() {
  const Pause pause(*this);
  std::vector<std::string> notes;
  const int passes = instruments_.prepare_passes(notes);
  for (const std::string& note : notes) ledger_.add_note(note);
  return passes;
}

void ContextCounter::close() {
  if (!std::exchange(is_open_, false)) return;
  const Pause pause(*this);
  scheduler_.closed();
  const auto keys = std::exchange(counted_, {});
  std::vector<Readings> ranges = instruments_.close_pass();
  if (keys.empty()) return;
  if (ranges.size() != keys.size()) {
    ledger_.add_note(
        concat("CUPTI returned ", ranges.size(), " ranges for ", keys.size(), " launches, so they were not used."));
    return;
  }
  if (settings_.replay) {  // A replayed launch leaves no record of its own.
    replayed_.time_us = ranges.front().counters.or_zero(Counter::duration_us);
    const std::int64_t now_ns = machine_.now_ns();
    ledger_.add_launch(replayed_, keys.front().second, now_ns - std::llround(1000 * replayed_.time_us), now_ns);
  }
  for (std::size_t range = 0; range < keys.size(); ++range)
    ledger_.add_readings(keys[range].first, keys[range].second, std::move(ranges[range]));
}

// With a deadline: a running kernel may be waiting for the very launch that is held up.
bool ContextCounter::becomes_idle() {
  constexpr double least_patience_s = 0.25;
  constexpr double launches_of_patience = 4;
  constexpr std::int64_t back_off_ns = 5'000'000'000;
  const Idleness state = instruments_.await_idle(least_patience_s + launches_of_patience * ledger_.longest_us() / 1e6);
  if (state == Idleness::busy) resume_ns_ = machine_.now_ns() + back_off_ns;
  return state == Idleness::idle;
}

bool ContextCounter::before_launch(const LaunchCall& call) {
  const GroupKey key = key_of(call.launch);
  PassScheduler::Moment moment = ledger_.moment_of(key);
  if (const auto found = estimates_.find(key); found != estimates_.end()) {
    moment.kernel_us = std::max(moment.kernel_us, found->second.total_us += found->second.launch_us);
  }
  const std::int64_t now_ns = machine_.now_ns();
  moment.elapsed_s = static_cast<double>(now_ns - began_ns_) / 1e9;
  moment.spent_s = settings_.replay ? 0 : spent_s_;
  const PassScheduler::Step step = scheduler_.plan(key, moment);
  if (!step.close && !step.count) return false;
  if (now_ns < resume_ns_ || instruments_.collective_is_running() || !becomes_idle()) return false;
  if (step.close) close();
  if (!step.count) return false;

  const Pause pause(*this);
  if (step.open) {
    instruments_.open_pass(*step.open % passes_);
    is_set_up_ = is_open_ = true;
    scheduler_.opened(*step.open);
  }
  if (settings_.replay) {
    const Resources resources = instruments_.resources_of(call.function);
    replayed_ = call.launch;
    replayed_.registers = resources.registers;
    replayed_.static_shared_bytes = resources.static_shared_bytes;
  } else {
    instruments_.begin_range();
  }
  scheduler_.counted(key);
  counted_.emplace_back(key, call.id);
  ledger_.mark_counted(call.id);
  launched_ns_ = machine_.now_ns();
  return true;
}

void ContextCounter::after_launch() {
  if (settings_.replay) {
    close();
    return;
  }
  becomes_idle();
  constexpr double waking_us = 100;  // The wait includes CUPTI's own set-up of the range.
  estimates_[counted_.back().first].launch_us =
      std::max(0.0, static_cast<double>(machine_.now_ns() - launched_ns_) / 1000 - waking_us);
  const Pause pause(*this);
  instruments_.end_range();
}

}  // namespace warpbound
