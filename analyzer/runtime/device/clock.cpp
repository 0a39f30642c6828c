#include "analyzer/runtime/device/clock.hpp"

#include <algorithm>
#include <cmath>

#include "models/queueing/ceilings.hpp"

namespace warpbound::runtime {
namespace {

// Beside an H100, the host takes about this long to give the GPU work, and to learn that it has ended. A kernel's
// predicted time includes the gap after the one before it.
constexpr std::int64_t kCallNs = 3000;
constexpr std::int64_t kWakeNs = 4000;
// What a copy or a fill takes beside its bytes.
constexpr double kStartUs = 1.5;
// PCIe 4.0 with 16 lanes. Pageable memory goes through the driver's buffers at the speed of the host's memcpy.
constexpr double kUsualPinnedGbPerS = 25;
constexpr double kUsualPageableGbPerS = 10;

std::int64_t nanoseconds(double time_us) {
  constexpr double longest_us = 1e12;  // Thousands of those still fit in the sum.
  return std::llround(std::min(time_us, longest_us) * 1000);
}

double moving_us(double bytes, double gb_per_s) { return kStartUs + bytes / gb_per_s / 1000; }

}  // namespace

Clock::Clock(const DeviceProfile& device)
    : bus_(device.host),
      dram_copy_gb_per_s_(ceilings_of(device).dram_copy_gb_per_s),
      dram_write_gb_per_s_(ceilings_of(device).dram_write_gb_per_s) {}

void Clock::submit() { host_ns_ += kCallNs; }

void Clock::wait_until(std::int64_t time_ns) {
  if (time_ns > host_ns_) host_ns_ = time_ns + kWakeNs;
}

// A kernel that waits for its stream leaves the SMs to those that are given after it.
Interval Clock::kernel(std::int64_t ready_ns, double time_us, double share) {
  constexpr std::size_t most_remembered = 4096;
  const std::int64_t time_ns = nanoseconds(time_us);
  // The part of its time that a graph saves needs no SM.
  const std::int64_t taken_ns =
      std::max<std::int64_t>(1, std::min(time_ns - kSavedByGraphNs, nanoseconds(time_us * std::min(1.0, share))));
  std::int64_t start_ns = ready_ns;
  auto next = sms_taken_ns_.upper_bound(start_ns);
  if (next != sms_taken_ns_.begin()) --next;
  for (; next != sms_taken_ns_.end() && next->first < start_ns + taken_ns; ++next)
    start_ns = std::max(start_ns, next->second);
  sms_taken_ns_[start_ns] = start_ns + taken_ns;
  if (sms_taken_ns_.size() > most_remembered) {
    const auto second = std::next(sms_taken_ns_.begin());
    sms_taken_ns_.begin()->second = second->second;
    sms_taken_ns_.erase(second);
  }
  return {start_ns, start_ns + time_ns};
}

Interval Clock::copy(std::int64_t ready_ns, const Transfers& copy) {
  if (copy.direction == CopyDirection::on_device)
    return kernel(ready_ns, moving_us(2 * copy.bytes, dram_copy_gb_per_s_), 1);
  const bool goes_up = copy.direction == CopyDirection::to_device;
  const double gb_per_s =
      copy.pageable
          ? (goes_up ? bus_.pageable_to_device_gb_per_s : bus_.pageable_to_host_gb_per_s).value_or(kUsualPageableGbPerS)
          : (goes_up ? bus_.pinned_to_device_gb_per_s : bus_.pinned_to_host_gb_per_s).value_or(kUsualPinnedGbPerS);
  std::int64_t& free_ns = engines_free_ns_[copy.direction];
  const std::int64_t start_ns = std::max(ready_ns, free_ns);
  free_ns = start_ns + nanoseconds(moving_us(copy.bytes, gb_per_s));
  return {start_ns, free_ns};
}

Interval Clock::fill(std::int64_t ready_ns, double bytes) {
  return kernel(ready_ns, moving_us(bytes, dram_write_gb_per_s_), 1);
}

}  // namespace warpbound::runtime
