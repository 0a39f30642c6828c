#include <algorithm>
#include <cmath>

#include "models/data/fitted_constants.hpp"
#include "models/queueing/estimate.hpp"

namespace warpbound {
namespace {

using enum Counter;

// Beyond this share of a ceiling, latency grows too steeply for its growth to be taken out.
constexpr double kSteepShare = 0.93;
// Warps that spend this share of their life at barriers move in step.
constexpr double kSynchronizingShare = 0.01;

double memory_share_of(const Estimate& estimate) {
  const Demand& demand = estimate.demand;
  return std::min(0.99, std::max(demand.time_of(Unit::dram), demand.time_of(Unit::l2)) / estimate.time_us);
}

// One warp's cycles waiting for global memory, with the queueing taken out.
double unqueued_memory_cycles(const Workload& workload, const Estimate& estimate) {
  const Counters& counters = workload.counters();
  const Ceilings& device = workload.device;
  const double stalled = counters.or_zero(stall_memory) / workload.warps();
  const double dram_sectors = counters.or_zero(dram_bytes_read) / kSectorBytes / workload.warps();
  const double l2_sectors = std::max(dram_sectors, counters.or_zero(l2_bytes_read) / kSectorBytes / workload.warps());
  const auto unqueued = [&](double trips) {
    // A batch of loads waits for the deepest level that any of its sectors comes from.
    const double to_l2 = std::min(1.0, l2_sectors / trips);
    const double to_dram = std::min(1.0, dram_sectors / trips);
    const double latency = device.l1_latency_cycles + to_l2 * (device.l2_latency_cycles - device.l1_latency_cycles) +
                           to_dram * (device.dram_latency_cycles - device.l2_latency_cycles);
    return trips * round_trip_cycles(latency, l2_sectors / trips);
  };
  const auto without_growth = [&](double share) {
    return stalled /
           (1 + device.dram_latency_growth(share, estimate.demand.read_share, estimate.demand.sectors_per_wait));
  };
  if (stalled <= 0) return 0;
  const double busy = memory_share_of(estimate);
  if (reads_in_bulk(counters) && workload.needs.shared_bytes() > 0 && busy > kSteepShare) {
    // No counter sees bulk copies in flight, but they need room in shared memory.
    const double block_bytes = counters.or_zero(l2_bytes_read) / static_cast<double>(workload.blocks);
    const double trips = std::max(1.0, block_bytes / static_cast<double>(workload.needs.shared_bytes()));
    return std::min(stalled,
                    trips * round_trip_cycles(device.dram_latency_cycles, 0) + block_bytes / kFillBytesPerCycle);
  }
  if (const auto latency = counters.ratio(load_cycles, loads); latency > 0.0)
    return std::min(unqueued(stalled / *latency), without_growth(std::min(busy, kSteepShare)));

  // Without the latency, the queueing follows from how busy memory is; and a warp waits at most once for each load.
  const double requests = counters.or_zero(global_load_requests) / workload.warps();
  return requests > 0 ? std::min(without_growth(busy), unqueued(requests)) : without_growth(busy);
}

// Exact where the load latency gives the number of waits; else one load's sectors.
std::optional<double> sectors_per_wait(const Counters& counters) {
  const auto latency = counters.ratio(load_cycles, loads);
  const auto bytes_per_stalled_cycle = counters.ratio(l2_bytes_read, stall_memory);
  if (latency > 0.0 && bytes_per_stalled_cycle) return *latency * *bytes_per_stalled_cycle / kSectorBytes;
  return counters.ratio(global_load_sectors, global_load_requests);
}

}  // namespace

double randomness_of(double waiting_share, bool synchronized) {
  return std::min(1.0, fitted::kLeastRandomness + fitted::kRandomnessOfWaits * waiting_share +
                           (synchronized ? fitted::kRandomnessOfBarriers : 0));
}

void estimate_lifetime(const Workload& workload, Estimate& estimate) {
  const Counters& counters = workload.counters();
  Demand& demand = estimate.demand;
  const auto per_warp = [&](std::initializer_list<Counter> stalls) {
    return counters.sum(stalls).value_or(0) / workload.warps();
  };
  demand.sectors_per_wait = sectors_per_wait(counters).value_or(kWidestLoadSectors);
  const double life = std::max(1.0, per_warp({warp_cycles}));
  const double memory = unqueued_memory_cycles(workload, estimate);
  // Short waits share a queue with all loads and stores, and are all queueing when L1 or the memory system is full.
  const double shared = per_warp({stall_short_memory}) * (1 - demand.busy_us[Unit::l1_shared] / estimate.time_us) *
                        (1 - memory_share_of(estimate));
  const double issuing = std::max(1.0, per_warp({counters.has(stall_issuing) ? stall_issuing : instructions}));
  const double own = memory + shared + issuing + fitted::kOwnDispatchShare * per_warp({stall_dispatch}) +
                     per_warp({stall_dependency, stall_branch, stall_constant, stall_sleeping, stall_memory_barrier});

  const double at_barriers = per_warp({stall_barrier, stall_warpgroup});
  const double shrinking = std::pow(std::min(1.0, own / std::max(life - at_barriers, 1.0)), fitted::kBarrierExponent) *
                           std::pow((memory + 1) / (per_warp({stall_memory}) + 1), fitted::kBarrierMemoryExponent);
  const double clock_mhz = counted_clock_mhz(counters).value_or(workload.device.clock_mhz);
  // Asynchronous matrix products are waited for at barriers too.
  const double tensor = per_warp({stall_warpgroup}) > 0 ? demand.busy_us[Unit::tensor] * clock_mhz *
                                                              workload.device.sms / static_cast<double>(workload.blocks)
                                                        : 0;
  const double barrier = at_barriers * shrinking;

  const double turnaround = turnaround_cycles(demand.warps_per_block);
  const double total = own + barrier + turnaround;
  demand.block_us = total / clock_mhz;
  demand.memory_wait = memory / own * (own + barrier) / total;
  demand.barrier_wait = barrier / total;
  if (barrier > 0) estimate.tensor_share_of_barriers = std::min(1.0, tensor / barrier);
  demand.turnaround = turnaround / total;
  demand.synchronized = at_barriers > kSynchronizingShare * life;
  demand.randomness = randomness_of((memory + shared) / own, demand.synchronized);
  demand.reuse = estimate_reuse(workload, demand.synchronized);
}

}  // namespace warpbound
