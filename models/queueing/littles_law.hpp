#pragma once

#include "models/queueing/reduction.hpp"

namespace warpbound {

// Bytes of reads in flight per SM that sustain `share` of the DRAM ceiling, by the model's latency curve.
double modelled_bytes_in_flight(const Ceilings& device, double read_share, double share);

// The part of Little's Law that needs only the device and the resident warps.
LittlesLaw device_needs(const DeviceProfile& profile, const Occupancy& occupancy, double read_share);

LittlesLaw littles_law_of(const Subject& subject, const Reduction& reduction, const Occupancy& occupancy);

}  // namespace warpbound
