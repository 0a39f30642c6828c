#pragma once

#include "models/data/device_profile.hpp"
#include "models/data/observation.hpp"

// These interpret nvprof's metrics. They are in `extra_metrics` under their own names, with rates in bytes per second,
// shares in percent, and utilization levels from 0 to 10.
namespace warpbound {

// Sets the counters, the time and the achieved occupancy, as far as they follow.
void interpret_nvprof_metrics(Observation& observation);

// Sets DRAM's share of its peak, where the metrics give its rate but no bytes.
void add_dram_share(const DeviceProfile& device, Observation& observation);

}  // namespace warpbound
