#include <algorithm>
#include <cmath>
#include <limits>

#include "models/base/arithmetic.hpp"
#include "models/queueing/caches.hpp"
#include "models/queueing/estimate.hpp"
#include "models/queueing/solver.hpp"
#include "models/queueing/wave.hpp"

namespace warpbound {
namespace {

// Random sectors as a share of the streaming bandwidth, rounded from the two measured profiles.
constexpr double kRandomShareOfStreaming = 0.3;
// Less of a change in DRAM's traffic with the resident blocks is not worth modelling.
constexpr double kNotableRefetching = 1.1;
constexpr double kMostRefetching = 50;

// An access that opens a page for itself takes DRAM as long as the probe of random sectors shows.
void add_scattered_accesses(const Workload& workload, Demand& demand) {
  const double streaming = workload.device.dram_gb_per_s(demand.read_share);
  const double random = workload.profile.dram.random_gb_per_s.value_or(kRandomShareOfStreaming * streaming);
  const Simulation& simulation = *workload.observation.simulation;
  const double extra_ns =
      simulation.dram_page_openings * kSectorBytes / random - simulation.scattered_dram_bytes / streaming;
  demand.busy_us[Unit::dram] += std::max(0.0, extra_ns) / 1000;
}

// The simulation's waits hold no queueing, so nothing has to be taken out of them.
void take_lifetime(const Workload& workload, Demand& demand) {
  using enum Counter;
  const Counters& counters = workload.counters();
  const BlockLife& life = workload.observation.simulation->life;
  const double working = std::max(life.cycles, life.longest_cycles / workload.waves());
  const double turnaround = turnaround_cycles(demand.warps_per_block);
  const double at_barriers = counters.ratio(stall_barrier, warp_cycles).value_or(0);
  // A warp at a barrier waits for its siblings' waits.
  const auto share_of_own = [&](Counter stall) {
    return std::min(1.0, counters.ratio(stall, warp_cycles).value_or(0) / std::max(1 - at_barriers, 1e-9));
  };
  demand.block_us = (working + turnaround) / workload.device.clock_mhz;
  demand.turnaround = turnaround / (working + turnaround);
  demand.memory_wait = share_of_own(stall_memory) * (1 - demand.turnaround);
  demand.barrier_wait = std::min(1.0, at_barriers) * (1 - demand.turnaround);
  demand.synchronized = at_barriers > 0;
  demand.randomness = randomness_of(share_of_own(stall_memory) + share_of_own(stall_short_memory), demand.synchronized);
  if (life.sectors_per_wait > 0) demand.sectors_per_wait = life.sectors_per_wait;
}

// The solver adds what a block's warps cost each other. Where the simulation's lifetime holds that already, the part is
// left of it from which the solver comes to the same. Waits for memory go last: those that stay are the ones that the
// block's own work does not cover.
void take_out_siblings(const Workload& workload, Demand& demand) {
  constexpr double least = 0.02, endless_us = 1e12;
  const Demand whole = demand;
  const double turnaround_us = whole.block_us * whole.turnaround, memory_us = whole.block_us * whole.memory_wait;
  const double rest_us = std::max(0.0, whole.block_us - turnaround_us - memory_us);
  const auto keep = [&](double kept) {
    const double of_memory = std::clamp(kept, least, 1.0), of_rest = std::clamp(kept - 1, least, 1.0);
    demand.block_us = turnaround_us + of_memory * memory_us + of_rest * rest_us;
    demand.turnaround = turnaround_us / demand.block_us;
    demand.memory_wait = of_memory * memory_us / demand.block_us;
    demand.barrier_wait = std::min(whole.barrier_wait * whole.block_us, rest_us) * of_rest / demand.block_us;
  };
  keep(bisect(0, 2, 20, [&](double kept) {
    keep(kept);
    const Wave alone(demand, workload.device, std::min<std::int64_t>(demand.blocks, workload.device.sms));
    return alone.unqueued_us() + alone.sm_wait_us(endless_us) > whole.block_us;
  }));
}

// The reuse whose misses come nearest to the simulation's traffic at every count of resident blocks.
Reuse fitted_reuse(const Workload& workload) {
  const std::vector<TrafficAt>& traffic = workload.observation.simulation->traffic;
  if (traffic.empty() || traffic.back().dram_bytes <= kNotableRefetching * traffic.front().dram_bytes) return {};
  const double least = std::max(traffic.front().dram_bytes, traffic.back().dram_bytes / kMostRefetching);
  const double rereads = traffic.back().dram_bytes / least - 1;
  Reuse best;
  double least_error = std::numeric_limits<double>::infinity();
  constexpr int up_to_4_mib = 48;  // from 1 KiB for a block
  for (int quarter_octaves = 0; quarter_octaves < up_to_4_mib; ++quarter_octaves) {
    const Reuse reuse{kKiB * std::exp2(quarter_octaves / 4.0), rereads, rereads / (1 + rereads)};
    double error = 0;
    for (const TrafficAt& at : traffic)
      error += std::abs(least * reuse_at(reuse, workload.device, at.blocks_per_sm).dram_factor - at.dram_bytes);
    if (error < least_error) least_error = error, best = reuse;
  }
  return reuse_at(best, workload.device, workload.resident_blocks());
}

}  // namespace

Estimate estimate_from_simulation(const Workload& workload) {
  const Trust trust = workload.observation.simulation->trust;
  Estimate estimate{.demand = demand_of_shape(workload),
                    .basis = Basis::simulation,
                    .confidence = trust == Trust::full ? Confidence::medium : Confidence::low,
                    .settled = true,
                    .knows_waits = true,
                    .time_us = workload.counters()[Counter::duration_us].value_or(1)};
  count_units(workload, estimate);
  estimate.counted_busy_us[Unit::block_start] = estimate.demand.busy_us[Unit::block_start];
  add_scattered_accesses(workload, estimate.demand);
  take_lifetime(workload, estimate.demand);
  estimate.demand.reuse = fitted_reuse(workload);
  if (workload.observation.simulation->life.shares_sm) take_out_siblings(workload, estimate.demand);
  estimate.time_us = predicted_time_us(estimate.demand, workload.device, workload.blocks_per_sm);
  estimate.predicted_time_us = estimate.time_us;
  return estimate;
}

}  // namespace warpbound
