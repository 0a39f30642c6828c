#include "models/advice/memory_faults.hpp"

#include <algorithm>
#include <cmath>

#include "models/advice/authors.hpp"
#include "models/advice/floor.hpp"
#include "models/base/arithmetic.hpp"
#include "models/queueing/what_if.hpp"

namespace warpbound {
namespace {

using enum Counter;

constexpr double kWordBytes = 4;

// Widths are powers of two, and what shows one may fall short of it by the factor `slack`.
double width_within(double estimate, double slack) { return std::exp2(std::floor(std::log2(slack * estimate))); }

// The most bytes that a thread's access can have. L1 hands a warp 128 bytes a cycle, so its time for that bounds them.
double widest_access(const FindingContext& context) {
  const Counters& counters = context.counters();
  const double requests = counters.or_zero(global_load_requests);
  if (!counters.has(l1_writeback_busy) || requests <= 0) {
    // The widest access takes four wavefronts, or eight as one half of a 32-byte structure.
    constexpr double surely_scattered = 10;
    const double wavefronts = instructions_at(context, l1_data_busy, kWarpSize) - counters.or_zero(shared_wavefronts);
    const bool scatters = counters.has(shared_wavefronts) && local_sectors(context.workload) == 0 &&
                          wavefronts > surely_scattered * (requests + counters.or_zero(global_store_requests));
    return scatters ? kWordBytes : kWidestLoadBytes;
  }
  const double words = instructions_at(context, l1_writeback_busy, kWarpSize) / requests;
  constexpr double slack_of_a_share = 1.1;
  return std::clamp(kWordBytes * width_within(words, slack_of_a_share), kWordBytes, kWidestLoadBytes);
}

// The share of the fetched or stored sectors' bytes that threads asked for.
double useful_share(const FindingContext& context, Counter bytes_per_sector, Counter sectors, Counter requests) {
  const Counters& counters = context.counters();
  if (counters[bytes_per_sector] > 0.0) return std::min(1.0, *counters[bytes_per_sector] / kSectorBytes);
  // A warp needs a sector for each byte of a thread's access, so any more than that are surely waste.
  const double widest = sectors == global_load_sectors ? widest_access(context) : kWidestLoadBytes;
  return std::min(1.0, widest / std::max(1.0, counters.ratio(sectors, requests).value_or(1)));
}

// A coalesced access needs at least one sector, however few bytes its threads ask for, as when all read one value.
double fewest_sectors(const FindingContext& context, Counter bytes_per_sector, Counter sectors, Counter requests) {
  const Counters& counters = context.counters();
  const double touched = counters.or_zero(sectors);
  const double useful = touched * useful_share(context, bytes_per_sector, sectors, requests);
  return std::min(touched, std::max(useful, counters.or_zero(requests)));
}

std::optional<double> bytes_per_load(const FindingContext& context) {
  const Counters& counters = context.counters();
  if (reads_in_bulk(counters)) return std::nullopt;
  const auto sectors = counters.ratio(global_load_sectors, global_load_requests);
  if (!sectors) return context.workload.observation.declared.bytes_in_flight;
  const double bytes =
      *sectors * useful_share(context, global_load_bytes_per_sector, global_load_sectors, global_load_requests);
  constexpr double about_one_byte = 0.9;
  constexpr double slack_of_a_mean = 1.2;  // A few narrower loads, such as an index, pull it down.
  return bytes < about_one_byte ? bytes : width_within(bytes, slack_of_a_mean);
}

std::optional<Fault<WastedSectors>> wasted_sectors(const FindingContext& context) {
  constexpr double tolerable = 0.85;
  const Counters& counters = context.counters();
  const double loaded =
      fewest_sectors(context, global_load_bytes_per_sector, global_load_sectors, global_load_requests);
  const double stored =
      fewest_sectors(context, global_store_bytes_per_sector, global_store_sectors, global_store_requests);
  if (global_sectors(counters) <= 0 || loaded + stored > tolerable * global_sectors(counters)) return std::nullopt;
  const double kept = (loaded + stored) / global_sectors(counters);

  // DRAM gains only what it moves beyond the useful bytes: neighbours' requests may already use the rest of a sector.
  Demand demand = context.demand();
  const double useful_bytes = (loaded + stored) * kSectorBytes;
  demand.busy_us[Unit::dram] = std::min(
      demand.busy_us[Unit::dram], streaming_us(context, std::min(useful_bytes, counters.dram_bytes().value_or(0))));
  demand.busy_us[Unit::l2] *= kept;
  // L1 then passes a request or a line each cycle.
  const double all_requests = counters.sum({global_load_requests, global_store_requests}).value_or(0);
  const double wavefronts = std::max(all_requests, useful_bytes / kLineBytes) + counters.or_zero(shared_wavefronts);
  if (!demand.synchronized || counters.has(shared_wavefronts))
    demand.busy_us[Unit::l1_shared] = std::min(demand.busy_us[Unit::l1_shared], wavefronts_us(context, wavefronts));
  const double latency = context.workload.device.dram_latency_cycles;
  scale_memory_wait(demand, round_trip_cycles(latency, kept * demand.sectors_per_wait) /
                                round_trip_cycles(latency, demand.sectors_per_wait));
  demand.sectors_per_wait *= kept;

  const bool stores_waste_more =
      counters.or_zero(global_store_sectors) - stored > counters.or_zero(global_load_sectors) - loaded;
  const double requests =
      std::max(1.0, counters.or_zero(stores_waste_more ? global_store_requests : global_load_requests));
  const double touched = counters.or_zero(stores_waste_more ? global_store_sectors : global_load_sectors) / requests;
  const double needed = (stores_waste_more ? stored : loaded) / requests;
  // Misalignment costs a request one whole sector; a mix of full loads and broadcasts only looks like a part of one.
  constexpr double nearly_one_sector = 0.75;
  if (touched - needed < nearly_one_sector) return std::nullopt;

  return Fault<WastedSectors>{
      {stores_waste_more, touched, needed},
      {.demand = demand, .stall = stores_waste_more ? "global_queue" : "memory", .cost = LineCost::excess_sectors}};
}

bool wastes_one_sector(const WastedSectors& waste) {
  constexpr double rounding = 0.05;
  return waste.touched - waste.needed <= 1 + rounding;
}

}  // namespace

std::optional<Fault<FewLoadsInFlight>> find_few_loads_in_flight(const FindingContext& context) {
  if (context.assessment.bottleneck.limiter != Limiter::memory_latency) return std::nullopt;
  const auto width = bytes_per_load(context);
  // Less than a byte a thread means that the warp's threads share an address, which wider loads do not help.
  const bool can_widen = width && *width >= 1 && *width < kWidestLoadBytes;
  // Where occupancy is the cause, that is mended first; and nothing shows that more loads could be independent.
  constexpr double root_cause = 1.5;
  const auto more_blocks = find_more_blocks(context.workload, context.demand(), context.assessment.occupancy);
  if (more_blocks && (!can_widen || more_blocks->speedup >= root_cause) &&
      author_of(context.workload.observation) != Author::library)
    return std::nullopt;
  const double factor = can_widen ? kWidestLoadBytes / *width : 2;
  Demand demand = context.demand();
  const std::int64_t fewer_blocks = std::llround(static_cast<double>(demand.blocks) / factor);
  if (fewer_blocks >= context.workload.wave_blocks()) {
    // Each thread takes on `factor` threads' data, and waits for all of it at once.
    demand.busy_us[Unit::block_start] /= factor;
    demand.blocks = fewer_blocks;
    const double computing = std::max(0.0, 1 - demand.memory_wait - demand.turnaround);
    scale_wait(demand, computing, can_widen ? (1 + factor) / 2 : factor);  // Wide accesses share their addressing.
  } else {
    scale_memory_wait(demand, 1 / factor);
  }
  demand.sectors_per_wait *= factor;
  if (can_widen) demand.busy_us[Unit::l1_shared] *= (1 + 1 / factor) / 2;
  return Fault<FewLoadsInFlight>{{can_widen ? width : std::nullopt},
                                 {.demand = demand, .stall = "memory", .cost = LineCost::memory_wait}};
}

std::optional<Fault<WastedSectors>> find_misalignment(const FindingContext& context) {
  const auto fault = wasted_sectors(context);
  return fault && wastes_one_sector(fault->figures) ? fault : std::nullopt;
}

std::optional<Fault<WastedSectors>> find_scattered_access(const FindingContext& context) {
  const auto fault = wasted_sectors(context);
  return fault && !wastes_one_sector(fault->figures) ? fault : std::nullopt;
}

std::optional<Fault<BankConflicts>> find_bank_conflicts(const FindingContext& context) {
  constexpr double tolerable = 0.2;  // Arbitration between shared and global accesses is counted as conflicts too.
  const Counters& counters = context.counters();
  const auto wasted = counters.ratio(shared_bank_conflicts, shared_wavefronts);
  if (!(wasted > tolerable) || !(counters[cycles] > 0.0)) return std::nullopt;
  // L1's data path passes one wavefront a cycle.
  const double conflict_us =
      *counters[shared_bank_conflicts] / context.workload.device.sms / *counters[cycles] * context.estimate.time_us;
  const double counted_us = context.estimate.counted_busy_us[Unit::l1_shared].value_or(0);
  if (counted_us <= 0) return std::nullopt;
  Demand demand = context.demand();
  // The accesses themselves remain, and the instructions between them.
  constexpr double least_l1_kept = 0.05, least_execution_kept = 0.1;
  demand.busy_us[Unit::l1_shared] *= std::max(least_l1_kept, 1 - conflict_us / counted_us);
  scale_execution(demand, std::max(least_execution_kept, 1 - *wasted));
  return Fault<BankConflicts>{{std::min(1.0, *wasted), multiplies_matrices(context)},
                              {.demand = demand, .stall = "short_memory", .cost = LineCost::bank_conflicts}};
}

}  // namespace warpbound
