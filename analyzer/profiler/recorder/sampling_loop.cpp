#include "analyzer/profiler/recorder/sampling_loop.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "models/base/errors.hpp"
#include "models/base/strings.hpp"

namespace warpbound {
namespace {

// After a reading, so that a launch that waits for the sampler gets its turn.
constexpr std::int64_t kTurnNs = 200'000;
constexpr std::int64_t kIdleRoundNs = 50'000'000;
// Reading a window holds up the loading of kernels, so one for whatever runs waits until no new kernel has come for a
// while.
constexpr std::int64_t kCalmInALoopNs = 30'000'000;
constexpr std::int64_t kCalmNs = 500'000'000;
// A library's constructor may launch a kernel while it holds the loader's lock, which the sampler's thread may need.
constexpr std::chrono::seconds kLongestWait(2);
// Enough for a round that reads no window.
constexpr std::chrono::milliseconds kRoundWait(1);
// Each costs a new set-up, and a machine that loses so many will not get better.
constexpr int kMostLosses = 8;

}  // namespace

SamplingLoop::SamplingLoop(Workplace& place, Windows windows)
    : place_(place),
      state_(windows == Windows::by_plan ? State::sampling : State::suspended),
      chore_(place.machine.repeat([this] { return round(); })) {}

template <class Work>
void SamplingLoop::guarded(Work work) {
  if (has_failed_) return;
  try {
    if (saw_new_kernel_.exchange(false)) plan_.saw_new_kernel();
    work();
    windows_since_new_ = plan_.windows_since_new();
  } catch (const std::exception& error) {
    sampler_.reset();
    if (std::exchange(window_, std::nullopt)) place_.ledger.abandon_window(place_.instruments->gpu());
    failure_ = error.what();
    has_failed_ = true;
  }
}

void SamplingLoop::make_sampler() {
  std::vector<std::string> notes;
  sampler_ = place_.instruments->make_unit_sampler(notes);
  for (const std::string& note : notes) place_.ledger.add_note(note);
}

void SamplingLoop::open_window(std::int64_t length_ns) {
  window_ = {place_.machine.now_ns()};
  place_.ledger.begin_window(place_.instruments->gpu(), window_->start_ns);
  sampler_->start();
  window_->due_ns = place_.machine.now_ns() + length_ns;
}

void SamplingLoop::open_ordered_window() {
  if (place_.machine.now_ns() < *ordered_for_ns_) return;
  ordered_for_ns_.reset();
  open_window(SamplingPlan::kWindowNs);
}

void SamplingLoop::order_window(std::int64_t delay_ns) {
  const std::lock_guard lock(mutex_);
  guarded([&] {
    if (!sampler_) make_sampler();
    ordered_for_ns_ = place_.machine.now_ns() + delay_ns;
    open_ordered_window();
  });
  chore_->wake();
}

bool SamplingLoop::prolong_window() {
  const std::int64_t due_ns = place_.machine.now_ns() + SamplingPlan::kGlimpseNs;
  if (!window_ || due_ns > window_->start_ns + SamplingPlan::kLongestNs) return false;
  window_->due_ns = std::max(window_->due_ns, due_ns);
  return true;
}

void SamplingLoop::read_window() {
  if (!window_) return;
  const int gpu = place_.instruments->gpu();
  // Samples end soon after the call begins, though it returns much later.
  const std::int64_t end_ns = place_.machine.now_ns();
  sampler_->stop();
  place_.ledger.end_window(gpu, place_.machine.now_ns());
  plan_.add_window(window_->start_ns, end_ns);
  UnitSampler::Batch batch = sampler_->read(end_ns - window_->start_ns);
  window_.reset();
  place_.ledger.add_samples(gpu, std::move(batch.samples));
  place_.machine.flush_records();
  place_.ledger.settle_windows();
  if (!batch.is_cut_short) return;
  sampler_.reset();
  place_.ledger.add_note("Some samples were lost, because a buffer overflowed before they could be read.");
  if (++losses_ == kMostLosses) throw MachineError("its buffer overflowed again and again");
}

std::int64_t SamplingLoop::round() {
  const std::lock_guard lock(mutex_);
  std::int64_t pause_ns = kIdleRoundNs;
  guarded([&] {
    if (window_ && place_.machine.now_ns() >= window_->due_ns) {
      read_window();
      pause_ns = kTurnNs;
    } else if (ordered_for_ns_) {
      pause_ns = *ordered_for_ns_ - place_.machine.now_ns();
      open_ordered_window();
    } else if (!window_ && state_ == State::making_way) {
      sampler_.reset();
      try {
        place_.instruments->prepare_passes(TargetedPasses::kMostTargets);
      } catch (const Error& error) {
        place_.ledger.add_note(concat("Counting stopped: ", error.what(), "."));
      }
      state_ = State::suspended;
    } else if (!window_ && state_ == State::sampling) {
      if (!sampler_) make_sampler();
      place_.ledger.settle_windows();
      const std::int64_t now_ns = place_.machine.now_ns();
      const std::int64_t calm_ns = last_new_ns_ + (is_steady_ ? kCalmInALoopNs : kCalmNs);
      if (now_ns < calm_ns) pause_ns = std::min(calm_ns - now_ns, kCalmInALoopNs);
      if (now_ns < calm_ns || !plan_.allows_window(now_ns, false)) return;
      awaits_launch_ = true;
      if (place_.ledger.has_pending_work()) place_.machine.flush_records();
      if (place_.ledger.has_pending_work()) open_window(SamplingPlan::kWindowNs);
    }
    if (window_) pause_ns = window_->due_ns - place_.machine.now_ns();
  });
  return pause_ns;
}

void SamplingLoop::saw_new_kernel() {
  saw_new_kernel_ = true;
  windows_since_new_ = 0;
  last_new_ns_ = place_.machine.now_ns();
}

void SamplingLoop::glimpse(bool may_wait) {
  std::unique_lock lock(mutex_, std::defer_lock);
  if (may_wait ? !lock.try_lock_for(kLongestWait) : !lock.try_lock()) return;
  guarded([&] {
    if (prolong_window() || state_ != State::sampling) return;
    if (may_wait) read_window();
    if (may_wait && !sampler_) make_sampler();
    if (!sampler_ || window_ || !plan_.allows_window(place_.machine.now_ns(), true)) return;
    // The driver can take longer than a glimpse over the first launch after the sampler's set-up.
    holds_window_ = !std::exchange(has_glimpsed_, true);
    open_window(holds_window_ ? SamplingPlan::kLongestNs : SamplingPlan::kGlimpseNs);
  });
  lock.unlock();
  chore_->wake();
}

void SamplingLoop::release_window() {
  const std::unique_lock lock(mutex_, kRoundWait);
  if (!lock || !window_) return;
  window_->due_ns = std::min(window_->due_ns, place_.machine.now_ns() + SamplingPlan::kGlimpseNs);
  chore_->wake();
}

void SamplingLoop::after_launch(bool is_steady) {
  is_steady_.store(is_steady, std::memory_order_relaxed);
  if (holds_window_ && holds_window_.exchange(false)) release_window();
  if (awaits_launch_ && awaits_launch_.exchange(false)) chore_->wake();
}

void SamplingLoop::drain() {
  const std::unique_lock lock(mutex_, kLongestWait);
  if (!lock) return;
  ordered_for_ns_.reset();
  guarded([&] { read_window(); });
  place_.machine.flush_records();
  place_.ledger.settle_windows();
}

void SamplingLoop::suspend() {
  state_ = State::suspended;  // first, so that no window opens while this waits for its turn
  const std::lock_guard lock(mutex_);
  ordered_for_ns_.reset();
  guarded([&] { read_window(); });
  sampler_.reset();
}

void SamplingLoop::make_way_for_counting() {
  state_ = State::making_way;
  chore_->wake();
}

void SamplingLoop::set_up() {
  const std::lock_guard lock(mutex_);
  guarded([&] {
    if (!sampler_) make_sampler();
  });
}

void SamplingLoop::resume() {
  const std::lock_guard lock(mutex_);
  state_ = State::sampling;
  chore_->wake();
}

std::optional<std::string> SamplingLoop::failure() {
  const std::lock_guard lock(mutex_);
  return has_failed_ ? std::optional(failure_) : std::nullopt;
}

}  // namespace warpbound
