#include "analyzer/recorder/sampling_loop.hpp"

#include <algorithm>
#include <utility>

namespace warpbound {
namespace {

constexpr std::int64_t kBusyRoundNs = 500'000;
constexpr std::int64_t kIdleRoundNs = 50'000'000;
// Each costs a new set-up, and a machine that loses so many will not get better.
constexpr int kMostLosses = 8;

}  // namespace

SamplingLoop::SamplingLoop(Workplace& place)
    : place_(place), chore_(place.machine.repeat([this] { return round(); })) {}

template <class Work>
void SamplingLoop::guarded(Work work) {
  if (has_failed_) return;
  try {
    if (saw_new_kernel_.exchange(false)) plan_.saw_new_kernel();
    work();
    bursts_since_new_ = plan_.bursts_since_new();
  } catch (const std::exception& error) {
    sampler_.reset();
    window_start_ns_.reset();
    if (std::exchange(is_in_burst_, false)) place_.ledger.abandon_burst(place_.instruments->gpu());
    failure_ = error.what();
    has_failed_ = true;
  }
}

void SamplingLoop::open_window(std::int64_t now_ns) {
  if (!std::exchange(is_in_burst_, true)) place_.ledger.begin_burst(place_.instruments->gpu(), now_ns);
  sampler_->start();
  window_start_ns_ = now_ns;
  window_end_ns_ = place_.machine.now_ns() + SamplingPlan::kWindowNs;
}

void SamplingLoop::close_window() {
  if (!window_start_ns_) return;
  // Samples end soon after the call begins, though it returns much later.
  const std::int64_t end_ns = place_.machine.now_ns();
  sampler_->stop();
  plan_.add_window(*std::exchange(window_start_ns_, std::nullopt), end_ns);
}

void SamplingLoop::read_burst() {
  close_window();
  if (!is_in_burst_) return;
  const int gpu = place_.instruments->gpu();
  place_.ledger.end_burst(gpu, place_.machine.now_ns());
  UnitSampler::Batch batch = sampler_->read(plan_.end_burst(place_.machine.now_ns()));
  is_in_burst_ = false;
  place_.ledger.add_samples(gpu, std::move(batch.samples));
  place_.machine.flush_records();
  place_.ledger.settle_bursts();
  if (!batch.is_cut_short) return;
  sampler_.reset();
  place_.ledger.add_note("Some samples were lost, because a buffer overflowed before they could be read.");
  if (++losses_ == kMostLosses) throw MachineError("its buffer overflowed again and again");
}

std::int64_t SamplingLoop::round() {
  const std::lock_guard lock(mutex_);
  std::int64_t pause_ns = kIdleRoundNs;
  guarded([&] {
    if (is_suspended_) return;
if (!sampler_) sampler_ = place_.instruments->make_unit_sampler();
    if (window_start_ns_ && place_.machine.now_ns() >= window_end_ns_) close_window();
    if (!window_start_ns_ && plan_.should_read(place_.machine.now_ns())) read_burst();
    if (sampler_ && !window_start_ns_ && plan_.allows_window(place_.machine.now_ns(), false)) {
      awaits_launch_ = true;
      if (place_.ledger.has_pending_work()) place_.machine.flush_records();
      if (place_.ledger.has_pending_work()) open_window(place_.machine.now_ns());
    }
    if (!is_in_burst_) place_.ledger.settle_bursts();
    if (is_in_burst_ || !sampler_) pause_ns = kBusyRoundNs;
  });
  return pause_ns;
}

void SamplingLoop::before_new_launch(bool may_wait) {
  saw_new_kernel_ = true;
  bursts_since_new_ = 0;
  std::unique_lock lock(mutex_, std::defer_lock);
  if (may_wait) {
    lock.lock();
  } else if (!lock.try_lock()) {
    return;
  }
  guarded([&] {
    if (is_suspended_) return;
    const std::int64_t now_ns = place_.machine.now_ns();
    if (window_start_ns_ && now_ns + SamplingPlan::kWindowNs / 2 <= *window_start_ns_ + plan_.room_in_burst_ns()) {
      window_end_ns_ = now_ns + SamplingPlan::kWindowNs;
      return;
    }
    if (may_wait && (window_start_ns_ || plan_.should_read(now_ns))) read_burst();
    if (may_wait && !sampler_) sampler_ = place_.instruments->make_unit_sampler();
    if (sampler_ && !window_start_ns_ && plan_.allows_window(now_ns, true)) open_window(place_.machine.now_ns());
  });
  lock.unlock();
  chore_->wake();
}

void SamplingLoop::after_launch() {
  if (awaits_launch_ && awaits_launch_.exchange(false)) chore_->wake();
}

void SamplingLoop::drain() {
  const std::lock_guard lock(mutex_);
  guarded([&] { read_burst(); });
}

void SamplingLoop::suspend() {
  const std::lock_guard lock(mutex_);
  guarded([&] { read_burst(); });
  is_suspended_ = true;
  sampler_.reset();
}

void SamplingLoop::resume() {
  const std::lock_guard lock(mutex_);
  is_suspended_ = false;
  chore_->wake();
}

std::optional<std::string> SamplingLoop::failure() {
  const std::lock_guard lock(mutex_);
  return has_failed_ ? std::optional(failure_) : std::nullopt;
}

}  // namespace warpbound
