#pragma once

#include "models/advice/treatment.hpp"

namespace warpbound {

struct Divergence {
  double active_threads;
};
Diagnosed<Divergence> find_divergence(const Patient& patient);

struct BarrierWaits {
  double share_of_time;
};
Diagnosed<BarrierWaits> find_barrier_waits(const Patient& patient);

struct SlowDoubles {
  double times_slower;
};
Diagnosed<SlowDoubles> find_slow_doubles(const Patient& patient);

}  // namespace warpbound
