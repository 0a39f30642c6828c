#include "analyzer/profiler/recorder/sampling_loop.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "models/base/errors.hpp"
#include "models/base/strings.hpp"

namespace warpbound {
namespace {

// The loop pauses this long after a reading, so that a launch that is waiting for the sampler gets its turn.
constexpr std::int64_t kTurnNs = 200'000;
constexpr std::int64_t kIdleRoundNs = 50'000'000;
// Reading a window holds up the loading of kernels, so a periodic window opens only after this long without a new
// kernel.
constexpr std::int64_t kCalmInALoopNs = 30'000'000;
constexpr std::int64_t kCalmNs = 500'000'000;
// A library's constructor may launch a kernel while it holds the loader's lock, which the sampler's thread may need.
constexpr std::chrono::seconds kLongestWait(2);
// This is enough for a round that reads no window.
constexpr std::chrono::milliseconds kRoundWait(1);
// Each loss costs a new sampler, and a machine that loses this many buffers will not get better.
constexpr int kMostLosses = 8;

}  // namespace

SamplingLoop::SamplingLoop(ProfiledContext& context, Windows windows)
    : context_(context),
      state_(windows == Windows::by_plan ? State::sampling : State::suspended),
      task_(context.machine.repeat([this] { return round(); })) {}

template <class Work>
void SamplingLoop::guarded(Work work) {
  if (has_failed_) return;
  try {
    if (saw_new_kernel_.exchange(false)) plan_.saw_new_kernel();
    work();
    windows_since_new_ = plan_.windows_since_new();
  } catch (const std::exception& error) {
    sampler_.reset();
    if (std::exchange(window_, std::nullopt)) context_.collector.abandon_window(context_.instruments->gpu());
    failure_ = error.what();
    is_sampler_running_ = false;
    has_failed_ = true;
  }
}

void SamplingLoop::make_sampler() {
  std::vector<std::string> notes;
  sampler_ = context_.instruments->make_unit_sampler(notes);
  for (const std::string& note : notes) context_.collector.add_note(note);
}

void SamplingLoop::open_window(std::int64_t length_ns) {
  window_ = {context_.machine.now_ns()};
  is_sampler_running_ = true;
  context_.collector.begin_window(context_.instruments->gpu(), window_->start_ns);
  sampler_->start();
  window_->due_ns = context_.machine.now_ns() + length_ns;
}

void SamplingLoop::open_ordered_window() {
  if (context_.machine.now_ns() < *ordered_for_ns_) return;
  ordered_for_ns_.reset();
  open_window(SamplingPlan::kWindowNs);
}

void SamplingLoop::order_window(std::int64_t delay_ns) {
  const std::lock_guard lock(mutex_);
  guarded([&] {
    if (!sampler_) make_sampler();
    ordered_for_ns_ = context_.machine.now_ns() + delay_ns;
    open_ordered_window();
  });
  task_->wake();
}

bool SamplingLoop::prolong_window() {
  const std::int64_t due_ns = context_.machine.now_ns() + SamplingPlan::kLaunchWindowNs;
  if (!window_ || due_ns > window_->start_ns + SamplingPlan::kLongestNs) return false;
  window_->due_ns = std::max(window_->due_ns, due_ns);
  return true;
}

void SamplingLoop::read_window() {
  if (!window_) return;
  const int gpu = context_.instruments->gpu();
  // Samples end soon after the call begins, though it returns much later.
  const std::int64_t end_ns = context_.machine.now_ns();
  sampler_->stop();
  is_sampler_running_ = false;
  context_.collector.end_window(gpu, context_.machine.now_ns());
  plan_.add_window(window_->start_ns, end_ns);
  UnitSampler::Batch batch = sampler_->read(end_ns - window_->start_ns);
  window_.reset();
  context_.collector.add_samples(gpu, std::move(batch.samples));
  context_.machine.flush_records();
  context_.collector.settle_windows();
  if (!batch.is_cut_short) return;
  sampler_.reset();
  context_.collector.add_note("Some samples were lost, because a buffer overflowed before they could be read.");
  if (++losses_ == kMostLosses) throw MachineError("its buffer overflowed again and again");
}

std::int64_t SamplingLoop::round() {
  const std::lock_guard lock(mutex_);
  std::int64_t pause_ns = kIdleRoundNs;
  guarded([&] {
    if (window_ && context_.machine.now_ns() >= window_->due_ns) {
      read_window();
      pause_ns = kTurnNs;
    } else if (ordered_for_ns_) {
      pause_ns = *ordered_for_ns_ - context_.machine.now_ns();
      open_ordered_window();
    } else if (!window_ && state_ == State::handing_over) {
      sampler_.reset();
      try {
        context_.instruments->prepare_passes(TargetedPasses::kMostTargets);
      } catch (const Error& error) {
        context_.collector.add_note(concat("Counting stopped: ", error.what(), "."));
      }
      state_ = State::suspended;
    } else if (!window_ && state_ == State::sampling) {
      if (!sampler_) make_sampler();
      context_.collector.settle_windows();
      const std::int64_t now_ns = context_.machine.now_ns();
      const std::int64_t calm_ns = last_new_ns_ + (is_steady_ ? kCalmInALoopNs : kCalmNs);
      if (now_ns < calm_ns) pause_ns = std::min(calm_ns - now_ns, kCalmInALoopNs);
      if (now_ns < calm_ns || !plan_.allows_window(now_ns, false)) return;
      awaits_launch_ = true;
      if (context_.collector.is_resting()) return;
      if (context_.collector.has_pending_work()) context_.machine.flush_records();
      if (context_.collector.has_pending_work()) open_window(SamplingPlan::kWindowNs);
    }
    if (window_) pause_ns = window_->due_ns - context_.machine.now_ns();
  });
  return pause_ns;
}

void SamplingLoop::saw_new_kernel() {
  saw_new_kernel_ = true;
  windows_since_new_ = 0;
  last_new_ns_ = context_.machine.now_ns();
}

void SamplingLoop::open_launch_window(bool may_wait) {
  std::unique_lock lock(mutex_, std::defer_lock);
  if (may_wait ? !lock.try_lock_for(kLongestWait) : !lock.try_lock()) return;
  guarded([&] {
    if (prolong_window() || state_ != State::sampling) return;
    if (may_wait) read_window();
    if (may_wait && !sampler_) make_sampler();
    if (!sampler_ || window_ || !plan_.allows_window(context_.machine.now_ns(), true)) return;
    // The first launch after the sampler's set-up can spend longer in the driver than a launch window lasts.
    const bool is_first = first_window_ == FirstWindow::not_opened;
    first_window_ = is_first ? FirstWindow::held : FirstWindow::released;
    open_window(is_first ? SamplingPlan::kLongestNs : SamplingPlan::kLaunchWindowNs);
  });
  lock.unlock();
  task_->wake();
}

void SamplingLoop::release_window() {
  const std::unique_lock lock(mutex_, kRoundWait);
  if (!lock || !window_) return;
  window_->due_ns = std::min(window_->due_ns, context_.machine.now_ns() + SamplingPlan::kLaunchWindowNs);
  task_->wake();
}

void SamplingLoop::after_launch(bool is_steady) {
  is_steady_.store(is_steady, std::memory_order_relaxed);
  if (first_window_ == FirstWindow::held && first_window_.exchange(FirstWindow::released) == FirstWindow::held)
    release_window();
  if (awaits_launch_ && !context_.collector.is_resting() && awaits_launch_.exchange(false)) task_->wake();
}

void SamplingLoop::drain() {
  const std::unique_lock lock(mutex_, kLongestWait);
  if (!lock) return;
  ordered_for_ns_.reset();
  guarded([&] { read_window(); });
  context_.machine.flush_records();
  context_.collector.settle_windows();
}

void SamplingLoop::suspend() {
  state_ = State::suspended;  // This comes first, so that no window opens while this thread waits.
  const std::lock_guard lock(mutex_);
  ordered_for_ns_.reset();
  guarded([&] { read_window(); });
  sampler_.reset();
}

void SamplingLoop::hand_over_to_counting() {
  state_ = State::handing_over;
  task_->wake();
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
  task_->wake();
}

std::optional<std::string> SamplingLoop::failure() {
  const std::lock_guard lock(mutex_);
  return has_failed_ ? std::optional(failure_) : std::nullopt;
}

}  // namespace warpbound
