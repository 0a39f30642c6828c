#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "models/data/counters.hpp"
#include "models/data/simulation.hpp"
#include "models/data/units.hpp"

namespace warpbound {

WARPBOUND_NAMED_ENUM(CacheState, warm, cold)

struct Timing {
  std::optional<std::int64_t> launch_count;
  std::optional<double> spread;  // The range from the 10th to the 90th percentile, as a fraction of the median.
  std::optional<CacheState> cache;
  std::optional<double> total_us;           // The time of all launches together, in a profiled program.
  std::optional<std::int64_t> timed_count;  // How many launches were timed, if not all of them.
  bool refilled = false;                    // True if the buffers were restored before every launch.

  [[nodiscard]] std::int64_t timed_launches() const { return timed_count.value_or(launch_count.value_or(1)); }
};

// The work of one launch as its author states it.
struct DeclaredWork {
  std::optional<double> bytes;          // The bytes that are moved to and from DRAM.
  std::optional<double> written_bytes;  // The part of `bytes` that is written.
  std::optional<double> flops;
  std::optional<Pipe> pipe;               // The pipe that executes the FLOPs; fp32 when unset.
  std::optional<double> bytes_in_flight;  // The bytes of the loads that one thread has outstanding.
};

// One timing of the launch with fewer resident blocks or on fewer SMs.
struct Experiment {
  int blocks_per_sm = 0;
  int sms = 0;
  double time_us = 0;
  std::optional<double> predicted_time_us;
};

// Says how much data a kernel's sampled counters rest on.
struct Sampling {
  std::int64_t launches = 0;
  double samples = 0;  // The launches' total time, in sampling intervals.
  double interval_us = 0;
  double own_share = 0;  // The share of that time that lay in samples with hardly any other work.
};

// What a launch did and how long it took: measured, simulated or declared. The verdict rests on this.
struct Performance {
  std::optional<double> time_us;
  Timing timing;
  DeclaredWork declared;
  Counters counters;
  std::vector<Experiment> experiments;
  std::optional<Sampling> sampling;
  std::optional<Simulation> simulation;

  // Returns the counters that the model uses: a simulation's if there is one, else the measured ones.
  [[nodiscard]] const Counters& known_counters() const { return simulation ? simulation->counters : counters; }
};

}  // namespace warpbound
