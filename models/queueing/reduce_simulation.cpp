#include <algorithm>
#include <cmath>
#include <limits>

#include "models/queueing/caches.hpp"
#include "models/queueing/reduction.hpp"
#include "models/queueing/solver.hpp"

namespace warpbound {
namespace {

// Random sectors as a share of the streaming bandwidth, rounded from the two measured profiles.
constexpr double kRandomShareOfStreaming = 0.3;
// Less of a change in DRAM's traffic with the resident blocks is not worth modelling.
constexpr double kNotableRefetching = 1.1;
constexpr double kMostRefetching = 50;

// An access that opens a page for itself takes DRAM as long as the probe of random sectors shows.
void add_scattered_accesses(const Subject& subject, Demand& demand) {
  const double streaming = subject.device.dram_gb_per_s(demand.read_share);
  const double random = subject.profile.dram.random_gb_per_s.value_or(kRandomShareOfStreaming * streaming);
  const Simulation& simulation = *subject.observation.simulation;
  const double extra_ns =
      simulation.dram_page_openings * kSectorBytes / random - simulation.scattered_dram_bytes / streaming;
  demand.busy_us[Unit::dram] += std::max(0.0, extra_ns) / 1000;
}

// The simulation's waits hold no queueing, so nothing has to be taken out of them.
void take_lifetime(const Subject& subject, Demand& demand) {
  using enum Counter;
  const Counters& counters = subject.counters();
  const BlockLife& life = subject.observation.simulation->life;
  const double working = std::max(life.cycles, life.longest_cycles / subject.waves());
  const double turnaround = turnaround_cycles(demand.warps_per_block);
  const double at_barriers = counters.ratio(stall_barrier, warp_cycles).value_or(0);
  // A warp at a barrier waits for its siblings' waits.
  const auto share_of_own = [&](Counter stall) {
    return std::min(1.0, counters.ratio(stall, warp_cycles).value_or(0) / std::max(1 - at_barriers, 1e-9));
  };
  demand.block_us = (working + turnaround) / subject.device.clock_mhz;
  demand.turnaround = turnaround / (working + turnaround);
  demand.memory_wait = share_of_own(stall_memory) * (1 - demand.turnaround);
  demand.barrier_wait = std::min(1.0, at_barriers) * (1 - demand.turnaround);
  demand.synchronized = at_barriers > 0;
  demand.randomness = randomness_of(share_of_own(stall_memory) + share_of_own(stall_short_memory), demand.synchronized);
  if (life.sectors_per_wait > 0) demand.sectors_per_wait = life.sectors_per_wait;
}

// The reuse whose misses come nearest to the simulation's traffic at every count of resident blocks.
Reuse fitted_reuse(const Subject& subject) {
  const std::vector<TrafficAt>& traffic = subject.observation.simulation->traffic;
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
      error += std::abs(least * reuse_at(reuse, subject.device, at.blocks_per_sm).dram_factor - at.dram_bytes);
    if (error < least_error) least_error = error, best = reuse;
  }
  return reuse_at(best, subject.device, subject.resident_blocks());
}

}  // namespace

Reduction reduction_of_simulation(const Subject& subject) {
  const Trust trust = subject.observation.simulation->trust;
  Reduction reduction{.demand = bare_demand(subject),
                      .basis = Basis::simulation,
                      .confidence = trust == Trust::full ? Confidence::medium : Confidence::low,
                      .settled = true,
                      .knows_waits = true,
                      .time_us = subject.counters()[Counter::duration_us].value_or(1)};
  count_units(subject, reduction);
  reduction.counted_busy_us[Unit::block_start] = reduction.demand.busy_us[Unit::block_start];
  add_scattered_accesses(subject, reduction.demand);
  take_lifetime(subject, reduction.demand);
  reduction.demand.reuse = fitted_reuse(subject);
  reduction.time_us = predicted_time_us(reduction.demand, subject.device, subject.blocks_per_sm);
  reduction.predicted_time_us = reduction.time_us;
  return reduction;
}

}  // namespace warpbound
