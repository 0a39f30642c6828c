#include "models/advice/memory_faults.hpp"

#include <algorithm>
#include <cmath>

#include "models/advice/authors.hpp"
#include "models/advice/floor.hpp"
#include "models/advice/kernel_kind.hpp"
#include "models/advice/tile_plan.hpp"
#include "models/advice/triton_shapes.hpp"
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

// The counters of either loads or stores.
struct Accesses {
  double requests, sectors;
  double useful_share;  // of the sectors' bytes, that threads asked for

  // A coalesced access needs at least one sector, however few bytes its threads ask for, as when all read one value.
  [[nodiscard]] double fewest_sectors() const { return std::min(sectors, std::max(sectors * useful_share, requests)); }
};

Accesses accesses_of(const Counters& counters, Counter requests, Counter sectors, Counter bytes_per_sector,
                     double widest) {
  // A warp needs a sector for each byte of a thread's access, so any more than that are surely waste.
  const double useful = counters[bytes_per_sector] > 0.0
                            ? *counters[bytes_per_sector] / kSectorBytes
                            : widest / std::max(1.0, counters.ratio(sectors, requests).value_or(1));
  return {counters.or_zero(requests), counters.or_zero(sectors), std::min(1.0, useful)};
}

Accesses loads_of(const Counters& counters, double widest) {
  return accesses_of(counters, global_load_requests, global_load_sectors, global_load_bytes_per_sector, widest);
}

Accesses stores_of(const Counters& counters) {
  return accesses_of(counters, global_store_requests, global_store_sectors, global_store_bytes_per_sector,
                     kWidestLoadBytes);
}

// cp.async fetches a sector twice, in a request of its own, where padding parts its halves in shared memory.
bool fills_padded_rows(const FindingContext& context) {
  constexpr double half_again = 1.55;
  const std::optional<WastedSectors> waste = wasted_sectors_in(context.counters(), widest_access(context));
  return waste && !waste->by_stores && multiplies_matrices(context) && 2 * waste->needed >= kWidestLoadBytes - 1 &&
         waste->touched <= half_again * waste->needed;
}

// Triton lays tiles out without conflicts, unless it must transpose one element by element.
bool transposes_input(const FindingContext& context) {
  const Workload& workload = context.workload;
  return has_dot(workload) && workload.observation.tiling.value_or(Tiling{}).element_bytes != 2 &&
         compute_capability(workload.profile.arch) >= kFirstWithWarpGroupProducts && multiplies_matrices(context) &&
         bank_conflicts_in(context.counters());
}

std::optional<double> bytes_per_load(const FindingContext& context) {
  const Counters& counters = context.counters();
  if (reads_in_bulk(counters) || fills_padded_rows(context)) return std::nullopt;
  const auto sectors = counters.ratio(global_load_sectors, global_load_requests);
  if (!sectors) return context.workload.observation.declared.bytes_in_flight;
  const double bytes = *sectors * loads_of(counters, widest_access(context)).useful_share;
  constexpr double about_one_byte = 0.9;
  constexpr double slack_of_a_mean = 1.2;  // A few narrower loads, such as an index, pull it down.
  return bytes < about_one_byte ? bytes : width_within(bytes, slack_of_a_mean);
}

std::optional<Fault<WastedSectors>> wasted_sectors(const FindingContext& context) {
  const Counters& counters = context.counters();
  const LineAccess* access = worst_access(context, LineCost::excess_sectors);
  // No counter has the waste of bulk copies, so only a simulation's lines show it.
  const bool is_bulk =
      access != nullptr && !access->is_store && counters.or_zero(global_load_requests) == 0 && reads_in_bulk(counters);
  std::optional<WastedSectors> waste = wasted_sectors_in(counters, widest_access(context));
  if (!waste && !is_bulk) return std::nullopt;
  // The sentence stands beside one line, so it quotes that line and not the mean of all.
  if (access != nullptr) waste = {access->is_store, access->taken, access->needed};
  waste->fills_padded_rows = fills_padded_rows(context);
  waste->is_bulk = is_bulk;
  const double copied = counters.or_zero(bulk_bytes_read) / kSectorBytes;
  const double loaded = loads_of(counters, widest_access(context)).fewest_sectors() +
                        copied * (is_bulk ? waste->needed / waste->touched : 1);
  const double stored = stores_of(counters).fewest_sectors();
  const double kept = (loaded + stored) / (global_sectors(counters) + copied);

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

  return Fault<WastedSectors>{
      *waste,
      {.demand = demand, .stall = waste->by_stores ? "global_queue" : "memory", .cost = LineCost::excess_sectors}};
}

}  // namespace

std::optional<WastedSectors> wasted_sectors_in(const Counters& counters, double widest_load) {
  constexpr double tolerable = 0.85;
  const Accesses loaded = loads_of(counters, widest_load), stored = stores_of(counters);
  if (loaded.fewest_sectors() + stored.fewest_sectors() >= tolerable * global_sectors(counters)) return std::nullopt;
  const bool by_stores = stored.sectors - stored.fewest_sectors() > loaded.sectors - loaded.fewest_sectors();
  const Accesses& worse = by_stores ? stored : loaded;
  if (worse.requests <= 0) return std::nullopt;
  const WastedSectors waste{by_stores, worse.sectors / worse.requests, worse.fewest_sectors() / worse.requests};
  // Misalignment costs a request one whole sector; a mix of full loads and broadcasts only looks like a part of one.
  constexpr double nearly_one_sector = 0.75;
  return waste.touched - waste.needed >= nearly_one_sector ? std::optional(waste) : std::nullopt;
}

bool wastes_one_sector(const WastedSectors& waste) {
  constexpr double rounding = 0.05;
  return waste.touched - waste.needed <= 1 + rounding;
}

std::optional<Fault<FewLoadsInFlight>> find_few_loads_in_flight(const FindingContext& context) {
  const auto width = bytes_per_load(context);
  // Less than a byte a thread means that the warp's threads share an address, which wider loads do not help.
  const bool can_widen = width && *width >= 1 && *width < kWidestLoadBytes;
  // Narrow loads also keep DRAM from its ceiling where that looks like the limit.
  const std::optional<Limiter> limiter = context.assessment.bottleneck.limiter;
  constexpr double well_below = 0.8;
  const bool streams_narrowly = limiter == Limiter::dram && context.assessment.utilization[Unit::dram] < well_below &&
                                can_widen && !wasted_sectors(context) && local_sectors(context.workload) == 0;
  if (limiter != Limiter::memory_latency && !streams_narrowly) return std::nullopt;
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
  if (can_widen) {
    widen_loads(context, demand, factor);
    demand.busy_us[Unit::l1_shared] *= (1 + 1 / factor) / 2;
  } else {
    demand.sectors_per_wait *= factor;
  }
  Suggestion change =
      can_widen ? with_wider_loads(context.workload, factor) : with_more_for_each_block(context.workload, 2);
  const bool lacks_alignment = can_widen && loads_one_at_a_time(context.workload, *width);
  if (const std::optional<TilePlan> own = lacks_alignment ? std::nullopt : TilePlan::of(context)) {
    const std::optional<TilePlan> plan = own->with_more_stages();
    if (!plan) return std::nullopt;
    change = plan->change();
  }
  return Fault<FewLoadsInFlight>{
      {can_widen ? width : std::nullopt, lacks_alignment},
      {.demand = demand, .stall = "memory", .cost = LineCost::memory_wait, .change = change}};
}

std::optional<Fault<UnalignedInput>> find_unaligned_input(const FindingContext& context) {
  const Workload& workload = context.workload;
  const std::optional<TilePlan> plan = TilePlan::of(context);
  const std::optional<double> width = plan && !transposes_input(context) ? bytes_per_load(context) : std::nullopt;
  if (!width) return std::nullopt;
  // One input's single elements make most of the requests, even if the other is copied 16 bytes at a time.
  const Tiling& tiling = plan->tiling();
  const double smaller_input_bytes = std::ranges::min(tiling.tile) * tiling.depth * tiling.element_bytes;
  if (*width > 2 * tiling.element_bytes || 2 * *width >= kWidestLoadBytes ||
      smaller_input_bytes < kWidestLoadBytes * workload.needs.threads)
    return std::nullopt;
  // Short rows are reason enough for narrow loads.
  if (2 * tiling.depth * tiling.element_bytes < kLineBytes) return std::nullopt;

  const double kept = *width / kWidestLoadBytes;
  const std::optional<Fault<WastedSectors>> scattered = wasted_sectors(context);
  Demand demand = scattered ? scattered->fix.demand : context.demand();
  for (const Unit unit : {Unit::issue, Unit::integer, Unit::l1_shared}) demand.busy_us[unit] *= kept;
  widen_loads(context, demand, 1 / kept);
  scale_memory_wait(demand, kept);
  scale_execution(demand, kept);
  return Fault<UnalignedInput>{
      {compute_capability(workload.profile.arch) < kFirstWithWarpGroupProducts},
      {.demand = demand, .stall = "memory", .cost = LineCost::memory_wait, .comes_first = true}};
}

std::optional<Fault<WastedSectors>> find_misalignment(const FindingContext& context) {
  const auto fault = wasted_sectors(context);
  // A warp that covers two rows of its block, and reads one value for each, needs both sectors.
  const bool has_rows = context.workload.observation.launch.block.value_or(Dim3{kWarpSize})[0] < kWarpSize;
  return fault && wastes_one_sector(fault->figures) && !(has_rows && fault->figures.needed <= 1) ? fault : std::nullopt;
}

std::optional<Fault<WastedSectors>> find_scattered_access(const FindingContext& context) {
  auto fault = wasted_sectors(context);
  if (!fault || wastes_one_sector(fault->figures)) return std::nullopt;
  fault->fix.change = with_whole_sectors(context.workload);
  return fault;
}

std::optional<BankConflicts> bank_conflicts_in(const Counters& counters) {
  constexpr double tolerable = 0.2;  // Arbitration between shared and global accesses is counted as conflicts too.
  const double wasted = counters.ratio(shared_bank_conflicts, shared_wavefronts).value_or(0);
  return wasted > tolerable ? std::optional(BankConflicts{std::min(1.0, wasted)}) : std::nullopt;
}

std::optional<Fault<BankConflicts>> find_bank_conflicts(const FindingContext& context) {
  const Counters& counters = context.counters();
  std::optional<BankConflicts> conflicts = bank_conflicts_in(counters);
  if (!conflicts || !(counters[cycles] > 0.0)) return std::nullopt;
  // L1's data path passes one wavefront a cycle.
  const double conflict_us =
      *counters[shared_bank_conflicts] / context.workload.device.sms / *counters[cycles] * context.estimate.time_us;
  const double counted_us = context.estimate.counted_busy_us[Unit::l1_shared].value_or(0);
  if (counted_us <= 0) return std::nullopt;
  // The copies that transpose are scattered too, and have the same cure.
  conflicts->transposes_input = transposes_input(context);
  const auto scattered = conflicts->transposes_input ? wasted_sectors(context) : std::nullopt;
  Demand demand = scattered ? scattered->fix.demand : context.demand();
  // The accesses themselves remain, and the instructions between them.
  constexpr double least_l1_kept = 0.05, least_execution_kept = 0.1;
  demand.busy_us[Unit::l1_shared] *= std::max(least_l1_kept, 1 - conflict_us / counted_us);
  scale_execution(demand, std::max(least_execution_kept, 1 - conflicts->share_of_cycles));
  conflicts->loads_matrices = multiplies_matrices(context);
  Suggestion change;
  if (const LineAccess* access = worst_access(context, LineCost::bank_conflicts)) {
    conflicts->access = *access;
    change.pad_bytes = std::max<int>(kWordBytes, access->bytes_per_thread);
  }
  // Matrix loads need rows that are aligned to 16 bytes.
  if (conflicts->loads_matrices) change.pad_bytes = static_cast<int>(kWidestLoadBytes);
  if (author_of(context.workload.observation) == Author::triton) change = {};  // It lays out shared memory itself.
  return Fault<BankConflicts>{*conflicts,
                              {.demand = demand,
                               .stall = "short_memory",
                               .cost = LineCost::bank_conflicts,
                               .change = change,
                               .comes_first = conflicts->transposes_input}};
}

std::optional<Fault<ConstantsByLane>> find_constants_by_lane(const FindingContext& context) {
  // Random words of shared memory take a warp this many turns.
  constexpr double most_turns_in_shared = 3.5;
  const LineAccess* access = worst_access(context, LineCost::constant_replays);
  if (access == nullptr || access->taken < 2) return std::nullopt;
  const double replays = simulated_cost(context, LineCost::constant_replays);
  const double kept = std::max(0.0, 1 - replays / std::max(1.0, context.counters().or_zero(instructions)));
  Demand demand = context.demand();
  demand.busy_us[Unit::issue] *= kept;
  demand.busy_us[Unit::l1_shared] +=
      wavefronts_us(context, replays / (access->taken - 1) * std::min(access->taken, most_turns_in_shared));
  return Fault<ConstantsByLane>{{access->taken}, {.demand = demand, .cost = LineCost::constant_replays}};
}

}  // namespace warpbound
