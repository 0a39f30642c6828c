#pragma once

#include "models/queueing/estimate.hpp"

namespace warpbound {

// A gain below this is within the model's own error.
constexpr double kWorthwhileSpeedup = 1.08;

// How much faster the launch would be with the `changed` demand, at `blocks_per_sm`.
double speedup_of(const Workload& workload, const Demand& demand, const Demand& changed, int blocks_per_sm);

// A predicted time on the scale of the reported one: the model's ratio times the measurement.
double scaled_time_us(const Workload& workload, const Estimate& estimate, double speedup);

// The predicted time with `blocks_per_sm` resident on `sms` of the SMs, on that same scale.
double time_with(const Workload& workload, const Estimate& estimate, int blocks_per_sm, int sms);

// The predicted time on another GPU, on that same scale. Unset where the launch cannot run there.
std::optional<double> time_on(const Workload& workload, const Estimate& estimate, const DeviceProfile& other);

// The change that makes room for more resident blocks.
struct MoreBlocks {
  struct Cut {
    Resource resource;
    std::optional<std::int64_t> most;  // unset where a larger carveout is enough
  };
  std::vector<Cut> cuts;
  int blocks_per_sm = 0;
  double speedup = 1;
};

// The smallest such change that gives most of the possible gain.
std::optional<MoreBlocks> find_more_blocks(const Workload& workload, const Demand& demand, const Occupancy& occupancy);

// Why no such change pays.
struct OccupancyOutlook {
  enum class Reason { all_resident, sm_is_full, places_stay_empty, no_more_fit, no_gain, spills_cost_the_gain };
  Reason reason = Reason::no_gain;
  double most_speedup = 1;
  double achieved = 0;  // the occupancy, where places stay empty
};
OccupancyOutlook occupancy_outlook(const Workload& workload, const Demand& demand, const Occupancy& occupancy);

// The times at every number of resident blocks and on fewer SMs and on the other devices, without the advice.
WhatIf predict_what_if(const Workload& workload, const Estimate& estimate,
                       const std::vector<DeviceProfile>& other_devices);

}  // namespace warpbound
