#include "analyzer/profiler/recorder/profiled_context.hpp"

namespace warpbound {

namespace {

// After a pause the GPU still waits for the program's next launch, since its queue was emptied.
constexpr std::int64_t kRefillNs = 100'000;

}  // namespace

bool ProfiledContext::wait_until_idle() {
  constexpr double least_timeout_s = 0.25;
  constexpr double launches_allowed_for = 4;
  constexpr std::int64_t back_off_ns = 5'000'000'000;
  const std::int64_t start_ns = machine.now_ns();
  if (start_ns < resume_ns_ || instruments->collective_is_running()) return false;
  const Idleness state =
      instruments->await_idle(least_timeout_s + 2 * queued_s_ + launches_allowed_for * collector.longest_us() / 1e6);
  const std::int64_t end_ns = machine.now_ns();
  waited_ns_ += end_ns - start_ns;
  if (state == Idleness::busy) resume_ns_ = end_ns + back_off_ns;

  if (state == Idleness::idle) collector.add_pause(instruments->gpu(), start_ns, end_ns + kRefillNs);
  return state == Idleness::idle;
}

double ProfiledContext::pause_for(const std::function<void()>& work) {
  const std::int64_t start_ns = machine.now_ns();
  work();
  const std::int64_t end_ns = machine.now_ns();
  collector.add_pause(instruments->gpu(), start_ns, end_ns + kRefillNs);
  return static_cast<double>(end_ns - start_ns) / 1e9;
}

}  // namespace warpbound
