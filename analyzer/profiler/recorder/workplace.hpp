#pragma once

#include "analyzer/profiler/recorder/instruments.hpp"
#include "analyzer/profiler/recorder/ledger.hpp"

namespace warpbound {

// What the parts that work on one context share. The context is current, and the caller serialises the calls.
class Workplace {
 public:
  Workplace(const ProfileSettings& profile_settings, Machine& host, Ledger& all_seen, Handle context)
      : settings(profile_settings), machine(host), ledger(all_seen), instruments(host.instruments_for(context)) {}

  // Waits for the GPU, but with a deadline: a running kernel may be waiting for the very launch that is held up. After
  // a miss it does not wait for a while. Nor does it while a collective runs.
  bool becomes_idle();
  // The program is known to queue this much work, so the deadline allows for it.
  void expect_queue_of(std::int64_t queued_ns) { queued_s_ = static_cast<double>(queued_ns) / 1e9; }

  // Runs `work`, for which the GPU is idle through no fault of the program. Returns the seconds that it took.
  double pause_for(const std::function<void()>& work);

  // Of the waits for the GPU, which would have been working anyway.
  [[nodiscard]] std::int64_t waited_ns() const { return waited_ns_; }

  const ProfileSettings& settings;
  Machine& machine;
  Ledger& ledger;
  const std::unique_ptr<Instruments> instruments;

 private:
  double queued_s_ = 0;
  std::int64_t resume_ns_ = 0;
  std::int64_t waited_ns_ = 0;
};

}  // namespace warpbound
