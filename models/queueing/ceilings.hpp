#pragma once

#include "models/data/device_profile.hpp"

namespace warpbound {

// The one definition of "saturated": at this share of its ceiling, no amount of concurrency would gain much. The memory
// system's knee is softer than the SM's, and a tiled matrix product fills and drains its pipeline for every tile.
constexpr double saturated_share(Unit unit) { return unit == Unit::tensor ? 0.7 : in_sm(unit) ? 0.8 : 0.85; }
constexpr bool is_saturated(Unit unit, double share) { return share >= saturated_share(unit); }

// The threshold for a profiler's roll-up, which is a share of a theoretical peak and covers several units.
constexpr double kSaturatedShareOfPeak = 0.8;

// A unit that was busy for this share of the time in which it had work was never really idle.
constexpr double kBusyThroughout = 0.9;

// What an SM takes in from L2 in a cycle.
constexpr double kFillBytesPerCycle = 58;

// The figures that the model runs on: the profile's where it has them, stated assumptions where not.
struct Ceilings {
  int sms = 0;
  double clock_mhz = 0;
  bool calibrated = false;
  double dram_peak_gb_per_s = 0;
  double dram_read_gb_per_s = 0;
  double dram_copy_gb_per_s = 0;
  double dram_write_gb_per_s = 0;
  double read_queueing = 0;
  double copy_queueing = 0;
  double l2_gb_per_s = 0;
  double dram_latency_cycles = 0;
  double l2_latency_cycles = 0;
  double l1_latency_cycles = 0;
  EnumMap<Pipe, std::optional<double>> pipe_gops;
  double block_starts_per_us = 0;
  double l2_bytes = 0;  // 0 where unknown
  double l1_bytes = 0;  // with the shared memory

  // For traffic of which `read_share` is reads.
  [[nodiscard]] double dram_gb_per_s(double read_share) const;
  // By what fraction DRAM's latency has grown at `share` of its ceiling, for a warp that waits for `sectors` at once.
  [[nodiscard]] double dram_latency_growth(double share, double read_share, double sectors) const;
  // The part of that which grows in proportion to the share, at the ceiling.
  [[nodiscard]] double growth_by_bursts(double read_share, double sectors) const;
};

Ceilings ceilings_of(const DeviceProfile& profile);
// For a launch that is only predicted, whose clock is the boosted one. The floating-point pipes keep their peaks.
Ceilings boosted_ceilings_of(const DeviceProfile& profile);

// The rate of copies from pinned memory. `device` may be null.
double pinned_gb_per_s(const DeviceProfile* device);

// What so many SMs can take, however fast the block scheduler is.
double most_block_starts_per_us(int sms, double clock_mhz);

}  // namespace warpbound
