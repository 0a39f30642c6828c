#include "models/advice/treatment.hpp"

#include <algorithm>

namespace warpbound {

void scale_wait(Demand& demand, double share, double factor) {
  const double change = 1 + share * (factor - 1);
  demand.block_us *= change;
  for (double* part : {&demand.memory_wait, &demand.barrier_wait, &demand.turnaround})
    *part = std::min(1.0, *part / change);
}

void scale_memory_wait(Demand& demand, double factor) {
  const double share = demand.memory_wait;
  demand.memory_wait *= factor;
  scale_wait(demand, share, factor);
}

Demand regridded(Demand demand, std::int64_t blocks) {
  const double work_per_block = static_cast<double>(demand.blocks) / static_cast<double>(blocks);
  demand.memory_wait *= work_per_block;
  demand.barrier_wait *= work_per_block;
  const double working = 1 - demand.turnaround;
  const double change = demand.turnaround + working * work_per_block;
  demand.block_us *= change;
  for (double* part : {&demand.memory_wait, &demand.barrier_wait, &demand.turnaround}) *part /= change;
  demand.busy_us[Unit::block_start] /= work_per_block;
  demand.blocks = blocks;
  return demand;
}

}  // namespace warpbound
