#pragma once

#include <map>

#include "analyzer/runtime/journal/journal.hpp"

namespace warpbound::runtime {

// On an H100, tiny kernels follow each other after 0.8 us in a graph, and after 2.2 us in a stream.
constexpr std::int64_t kSavedByGraphNs = 1400;

// The GPU's time, in nanoseconds. The host's own work takes none, so every run gives the same times.
class Clock {
 public:
  explicit Clock(const DeviceProfile& device);

  // Each call that gives the GPU work takes the host a moment.
  void submit();
  void wait_until(std::int64_t time_ns);
  [[nodiscard]] std::int64_t host_ns() const { return host_ns_; }

  // These place work that may start at `ready_ns`. A kernel that fills only a `share` of the SMs leaves the others to
  // those of other streams.
  Interval kernel(std::int64_t ready_ns, double time_us, double share);
  Interval copy(std::int64_t ready_ns, const Transfers& copy);
  Interval fill(std::int64_t ready_ns, double bytes);

  // False where the profile has no rates for the bus, so that they are assumed.
  [[nodiscard]] bool knows_bus() const { return bus_.pinned_to_device_gb_per_s.has_value(); }

 private:
  HostTransfers bus_;
  double dram_copy_gb_per_s_;
  double dram_write_gb_per_s_;
  std::int64_t host_ns_ = 0;
  std::map<std::int64_t, std::int64_t> sms_taken_ns_;  // from each start to its end
  EnumMap<CopyDirection, std::int64_t> engines_free_ns_;
};

}  // namespace warpbound::runtime
