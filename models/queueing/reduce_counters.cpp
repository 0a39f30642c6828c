#include <algorithm>
#include <cmath>

#include "models/queueing/reduction.hpp"
#include "models/queueing/sample_quality.hpp"
#include "models/queueing/solver.hpp"

namespace warpbound {
namespace {

using enum Counter;

// The share of the hardware's own peak that streaming probes sustain.
constexpr double kL2Attainable = 0.93;
constexpr double kL1Attainable = 0.97;
// The profile holds the best of many probes, which ordinary kernels come just short of.
constexpr double kDramAttainable = 0.985;
// Standard errors of the estimated block lifetime, as logarithms.
constexpr double kErrorWithLoadLatency = 0.08;
constexpr double kErrorWithStalls = 0.16;
constexpr double kErrorWithoutStalls = 1.5;
// Even pure arithmetic drifts a little out of step.
constexpr double kLeastRandomness = 0.15;
// Cycles that a warp needs to retire its last store when nothing queues.
constexpr double kDrainCycles = 21;
// The part of a shared-memory wait that is queueing when L1 is saturated.
constexpr double kSharedQueueingShare = 0.35;

void count_dram(const Subject& subject, Reduction& reduction) {
  const Counters& counters = subject.observation.counters;
  const auto bytes = counters.sum({dram_bytes_read, dram_bytes_written});
  if (bytes > 0.0) reduction.demand.read_share = counters.or_zero(dram_bytes_read) / *bytes;
  const double ceiling = kDramAttainable * subject.device.dram_gb_per_s(reduction.demand.read_share);
  if (bytes) {
    reduction.counted_busy_us[Unit::dram] = *bytes / ceiling / 1000;
  } else if (counters.has(dram_busy)) {
    reduction.counted_busy_us[Unit::dram] =
        *counters[dram_busy] * reduction.time_us * subject.device.dram_peak_gb_per_s / ceiling;
  }
}

void count_units(const Subject& subject, Reduction& reduction) {
  const Counters& counters = subject.observation.counters;
  auto& busy_us = reduction.counted_busy_us;
  const auto count = [&](Unit unit, std::optional<double> share, double attainable = 1) {
    if (share) busy_us[unit] = std::min(1.0, *share / attainable) * reduction.time_us;
  };
  count_dram(subject, reduction);

  auto l2 = counters.largest({l2_tag_busy, l2_data_busy, l2_output_busy, l2_input_busy});
  if (!counters.has(l2_tag_busy) && counters.has(l2_busy)) {
    // The roll-up includes the path from DRAM, so where DRAM is about as busy, it is DRAM's traffic that it shows.
    constexpr double about_as_busy = 0.75;
    const double dram_share = busy_us[Unit::dram].value_or(0) / reduction.time_us;
    const double share = *counters[l2_busy];
    l2 = dram_share > about_as_busy * share ? std::min(share, about_as_busy * dram_share) : share;
  }
  count(Unit::l2, l2, kL2Attainable);
  count(Unit::l1_shared, counters.largest({l1_data_busy, l1_request_busy, l1_writeback_busy, l1_miss_busy, l1_busy}),
        kL1Attainable);

  // Integer multiplies run on the heavy half of the FMA pipe alone; floating-point work uses both halves.
  const bool multiplies_integers = counters.or_zero(fma_heavy_busy) > 1.2 * counters.or_zero(fma_busy);
  count(Unit::fp32, counters[fma_busy]);
  count(Unit::integer, multiplies_integers ? counters.largest({alu_busy, fma_heavy_busy}) : counters[alu_busy]);
  count(Unit::fp64, counters[fp64_busy]);
  count(Unit::special, counters[special_busy]);
  count(Unit::tensor, counters[tensor_busy]);
  const auto per_cycle = counters.ratio(instructions, cycles);
  count(Unit::issue,
        counters[issue_busy] || !per_cycle ? counters[issue_busy] : *per_cycle / subject.device.sms / kSchedulersPerSm);

  reduction.knows_pipes = counters.has(fma_busy);
  if (!reduction.knows_pipes && counters.has(sm_busy)) {
    // The SM's roll-up includes its load/store path, which L1 already stands for.
    constexpr double rounding = 0.02;
    const double share = *counters[sm_busy];
    const bool is_load_store = share <= counters.or_zero(l1_busy) + rounding;
    const bool is_tensor = share <= counters.or_zero(tensor_busy) + rounding;
    if (!is_load_store && !is_tensor) count(Unit::issue, share);
  }
  for (const Unit unit : all_of<Unit>()) {
    if (busy_us[unit]) reduction.demand.busy_us[unit] = *busy_us[unit];
  }
}

// One warp's cycles waiting for global memory, with the queueing taken out.
double unqueued_memory_cycles(const Subject& subject, const Reduction& reduction) {
  const Counters& counters = subject.observation.counters;
  const Ceilings& device = subject.device;
  const double stalled = counters.or_zero(stall_memory) / subject.warps();
  const double l2_sectors = counters.or_zero(l2_bytes_read) / kSectorBytes / subject.warps();
  const double dram_sectors = counters.or_zero(dram_bytes_read) / kSectorBytes / subject.warps();
  const auto unqueued = [&](double trips) {
    // A batch of loads waits for the deepest level that any of its sectors comes from.
    const double to_l2 = std::min(1.0, std::max(l2_sectors, dram_sectors) / trips);
    const double to_dram = std::min(1.0, dram_sectors / trips);
    const double latency = device.l1_latency_cycles + to_l2 * (device.l2_latency_cycles - device.l1_latency_cycles) +
                           to_dram * (device.dram_latency_cycles - device.l2_latency_cycles);
    return trips * round_trip_cycles(latency, l2_sectors / trips);
  };
  if (stalled <= 0) return 0;
  const auto latency = counters.ratio(load_cycles, loads);
  if (latency > 0.0) return std::min(stalled, unqueued(stalled / *latency));

  // Without the latency, the queueing follows from how busy memory is; and a warp waits at most once for each load.
  const auto& busy_us = reduction.demand.busy_us;
  const double busy = std::min(0.99, std::max(busy_us[Unit::dram], busy_us[Unit::l2]) / reduction.time_us);
  const double cycles =
      stalled / (1 + device.dram_latency_growth(busy, reduction.demand.read_share, reduction.demand.sectors_per_wait));
  const double requests = counters.or_zero(global_load_requests) / subject.warps();
  return requests > 0 ? std::min(cycles, unqueued(requests)) : cycles;
}

// Exact where the load latency gives the number of waits; else one load's sectors.
std::optional<double> sectors_per_wait(const Counters& counters) {
  const auto latency = counters.ratio(load_cycles, loads);
  const auto bytes_per_stalled_cycle = counters.ratio(l2_bytes_read, stall_memory);
  if (latency > 0.0 && bytes_per_stalled_cycle) return *latency * *bytes_per_stalled_cycle / kSectorBytes;
  return counters.ratio(global_load_sectors, global_load_requests);
}

void estimate_lifetime(const Subject& subject, Reduction& reduction) {
  const Counters& counters = subject.observation.counters;
  Demand& demand = reduction.demand;
  const auto per_warp = [&](std::initializer_list<Counter> stalls) {
    return counters.sum(stalls).value_or(0) / subject.warps();
  };
  const double l1_share = demand.busy_us[Unit::l1_shared] / reduction.time_us;
  demand.sectors_per_wait = sectors_per_wait(counters).value_or(kWidestLoadSectors);
  const double memory = unqueued_memory_cycles(subject, reduction);
  const double shared = per_warp({stall_short_memory}) * (1 - kSharedQueueingShare * l1_share);
  const double own = std::max(
      1.0, memory + shared + std::min(kDrainCycles, per_warp({stall_drain})) +
               per_warp({counters.has(stall_issuing) ? stall_issuing : instructions, stall_dependency, stall_branch,
                         stall_no_instruction, stall_constant, stall_sleeping, stall_memory_barrier}));
  // A warp at a barrier waits for its siblings, so that wait shrinks with their queueing.
  const double life = per_warp({warp_cycles});
  const double at_barriers = per_warp({stall_barrier, stall_warpgroup});
  const double clock_mhz = counted_clock_mhz(counters).value_or(subject.device.clock_mhz);
  // Asynchronous matrix products are waited for at barriers too, and no lighter load makes them shorter.
  const double tensor =
      demand.busy_us[Unit::tensor] * clock_mhz * subject.device.sms / static_cast<double>(subject.blocks);
  const double barrier =
      std::max(own * std::min(1.0, at_barriers / std::max(life - at_barriers, 1.0)), std::min(at_barriers, tensor));
  demand.synchronized = at_barriers > 0.01 * life;
  const double turnaround = turnaround_cycles(demand.warps_per_block);
  const double total = own + barrier + turnaround;
  demand.block_us = total / clock_mhz;
  demand.memory_wait = memory / own * (own + barrier) / total;
  demand.barrier_wait = barrier / total;
  demand.turnaround = turnaround / total;
  demand.randomness = std::min(1.0, kLeastRandomness + 2 * (memory + shared) / own);
}

// Without stalls, the lifetime starts as most of a wave, and the measured time does the rest.
void assume_lifetime(const Subject& subject, Reduction& reduction) {
  constexpr double typical_share_of_wave = 0.5;
  Demand& demand = reduction.demand;
  const double waves = std::ceil(static_cast<double>(subject.blocks) / static_cast<double>(subject.wave_blocks()));
  demand.block_us = typical_share_of_wave * reduction.time_us / waves;
  const bool computes = executes_instructions(demand.busiest());
  demand.memory_wait = computes ? 0.1 : 0.8;
  demand.synchronized = subject.needs.shared_bytes() > 0;
  demand.randomness = computes && !demand.synchronized ? kLeastRandomness : 1;
}

// Samples name a saturated unit well, and little else.
void weigh_samples(const Observation& observation, Reduction& reduction) {
  if (!observation.sampling || !are_clean(*observation.sampling, reduction.time_us)) {
    reduction.doubts.push_back(Doubt::samples_are_mixed);
  } else if (!show_saturation(observation.counters)) {
    reduction.doubts.push_back(Doubt::samples_show_no_limit);
  } else {
    reduction.confidence = Confidence::medium;
    reduction.doubts.push_back(Doubt::only_sampled);
  }
}

}  // namespace

std::optional<double> counted_clock_mhz(const Counters& counters) {
  const auto clock_mhz = counters.ratio(cycles, duration_us);
  return clock_mhz > 0.0 ? clock_mhz : std::nullopt;
}

bool reads_in_bulk(const Counters& counters) {
  constexpr double hardly_any = 0.1;
  const auto loaded_sectors = counters.sum({global_load_sectors, local_load_sectors});
  const bool fetches_much = counters.or_zero(l2_bytes_read) > counters.or_zero(instructions);  // not just its code
  return loaded_sectors && fetches_much &&
         *loaded_sectors * kSectorBytes < hardly_any * counters.or_zero(l2_bytes_read);
}

std::optional<Reduction> reduction_of_counters(const Subject& subject) {
  const Counters& counters = subject.observation.counters;
  const auto time_us = counters[duration_us] ? counters[duration_us] : subject.observation.time_us;
  if (!(time_us > 0.0)) return std::nullopt;
  Reduction reduction{.demand = bare_demand(subject), .basis = basis_of(counters.source), .time_us = *time_us};
  count_units(subject, reduction);
  const auto& counted = reduction.counted_busy_us;
  if (std::none_of(counted.values.begin(), counted.values.end(), [](auto busy) { return busy.has_value(); })) {
    return std::nullopt;
  }
  reduction.counted_busy_us[Unit::block_start] = reduction.demand.busy_us[Unit::block_start];

  reduction.knows_waits = counters.has(stall_memory) && counters.has(stall_dependency) && counters.has(warp_cycles);
  const bool knows_latency = counters.or_zero(load_cycles) > 0 || counters.or_zero(stall_memory) == 0;
  double error = kErrorWithoutStalls;
  if (reduction.knows_waits) {
    estimate_lifetime(subject, reduction);
    reduction.predicted_time_us = predicted_time_us(reduction.demand, subject.device, subject.blocks_per_sm);
    error = knows_latency ? kErrorWithLoadLatency : kErrorWithStalls;
  } else {
    assume_lifetime(subject, reduction);
  }
  // The overhead is a constant of the model, which a launch of a few microseconds can undercut.
  const double target_us = std::max(*time_us, 1.25 * kLaunchOverheadUs);
  reduction.demand = reconciled(reduction.demand, subject.device, subject.blocks_per_sm, target_us, error);

  const bool sees_all_sides =
      counted[Unit::dram] && counted[Unit::l1_shared] && (counted[Unit::issue] || counters.has(sm_busy));
  reduction.settled = sees_all_sides;
  reduction.confidence = !reduction.knows_waits || !sees_all_sides ? Confidence::low
                         : counters.has(load_cycles)               ? Confidence::high
                                                                   : Confidence::medium;
  if (!sees_all_sides) {
    reduction.doubts.push_back(Doubt::sides_not_counted);
  } else if (counters.source == CounterSource::sampled && !reduction.knows_waits) {
    weigh_samples(subject.observation, reduction);
  } else if (!reduction.knows_waits) {
    reduction.doubts.push_back(Doubt::stalls_not_counted);
  } else if (reads_in_bulk(counters)) {
    reduction.confidence = lesser(reduction.confidence, Confidence::medium);
    reduction.doubts.push_back(Doubt::reads_in_bulk);
  }
  return reduction;
}

}  // namespace warpbound
