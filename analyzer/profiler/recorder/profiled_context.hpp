#pragma once

#include "analyzer/profiler/recorder/instruments.hpp"
#include "analyzer/profiler/recorder/trace_collector.hpp"

namespace warpbound {

// One CUDA context of the profiled process, with all that its controller and instruments share. The caller serialises
// the calls, and makes the context current.
class ProfiledContext {
 public:
  ProfiledContext(const ProfileSettings& profile_settings, Machine& host, TraceCollector& trace, Handle context)
      : settings(profile_settings), machine(host), collector(trace), instruments(host.instruments_for(context)) {}

  // Returns whether the GPU became idle before a deadline. The deadline is needed because a running kernel may be
  // waiting for the very launch that is being held up. It does not wait at all for a while after a miss, or while a
  // collective runs.
  bool wait_until_idle();
  // The program is known to queue this much work, so the deadline allows for it.
  void expect_queue_of(std::int64_t queued_ns) { queued_s_ = static_cast<double>(queued_ns) / 1e9; }

  // Runs `work`, and records that the GPU's idle time meanwhile is not the program's fault. Returns the seconds taken.
  double pause_for(const std::function<void()>& work);

  // Returns the time spent waiting for the GPU. That costs the program nothing, since the GPU was working.
  [[nodiscard]] std::int64_t waited_ns() const { return waited_ns_; }

  const ProfileSettings& settings;
  Machine& machine;
  TraceCollector& collector;
  const std::unique_ptr<Instruments> instruments;

 private:
  double queued_s_ = 0;
  std::int64_t resume_ns_ = 0;
  std::int64_t waited_ns_ = 0;
};

}  // namespace warpbound
