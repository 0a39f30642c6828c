#include "models/advice/tiling_faults.hpp"

#include <algorithm>
#include <cmath>

#include "models/advice/floor.hpp"
#include "models/queueing/what_if.hpp"

namespace warpbound {
namespace {

// A tiled loop fills and drains its pipeline for every tile, so the best ones reach this share of a pipe's ceiling.
constexpr double kReachedByTiles = 0.8;

double multiplying_us(const FindingContext& context) {
  return std::max(
      {arithmetic_us(context, Unit::fp32), arithmetic_us(context, Unit::fp64), arithmetic_us(context, Unit::tensor)});
}

double shared_bytes_moved(const Counters& counters) {
  return kLineBytes * (counters.or_zero(Counter::shared_wavefronts) - counters.or_zero(Counter::shared_bank_conflicts));
}

// The bytes that pass through L2, and through L1 or shared memory, for each distinct one.
struct Passes {
  double l2 = 0;
  double l1 = 0;
};

Passes passes_of(const FindingContext& context) {
  const Counters& counters = context.counters();
  const Workload& workload = context.workload;
  // Data that stayed in L2 from the last launch never show at DRAM, and may be as much as it holds.
  const double buffers = buffer_bytes(workload.observation);
  const double resident = buffers > 0 ? std::min(buffers, workload.device.l2_bytes) : workload.device.l2_bytes;
  const double distinct = std::max({distinct_bytes(context).value_or(0), resident, 1.0});
  const double loaded = kSectorBytes * counters.or_zero(Counter::global_load_sectors);
  return {counters.or_zero(Counter::l2_bytes_read) / distinct, (loaded + shared_bytes_moved(counters)) / distinct};
}

// Products, convolutions and pairwise forces use each input for several outputs; gathers and reductions do not.
bool multiplies_inputs(const FindingContext& context) {
  using enum Counter;
  constexpr double most_loads_per_multiply = 3;
  constexpr double least_results = 0.5;  // for each thread
  const Counters& counters = context.counters();
  if (multiplies_matrices(context)) return true;
  const Architecture& arch = context.workload.profile.limits();
  const double busy_lanes =
      arithmetic_us(context, Unit::fp32) * arch.fp32_lanes + arithmetic_us(context, Unit::fp64) * arch.fp64_lanes;
  double multiplies = busy_lanes * context.workload.device.sms * context.workload.device.clock_mhz / kWarpSize;
  // Where operations were counted, additions can be left out.
  if (counters.has(fp32_fma) && !leans_on_fp16(context.workload))
    multiplies = std::min(
        multiplies, counters.sum({fp32_fma, fp32_mul, fp32_fma_pairs, fp64_fma, fp64_mul}).value_or(0) / kWarpSize);
  return most_loads_per_multiply * multiplies >=
             counters.or_zero(global_load_requests) + shared_bytes_moved(counters) / kLineBytes &&
         counters.or_zero(global_store_sectors) * kSectorBytes >=
             least_results * sizeof(float) * context.workload.threads();
}

// A tile's sums live in registers. Returns the blocks that an SM holds with `growth` times as many, or 0 if none fits.
int blocks_with_larger_tile(const Workload& workload, int growth) {
  constexpr int for_addresses = 32;  // registers of a thread that hold no sum
  const int sums = std::max(1, workload.needs.registers - for_addresses);
  const int registers = (for_addresses + growth * sums) * workload.needs.threads;
  return std::min(workload.blocks_per_sm, workload.profile.limits().registers_per_sm / registers);
}

// A tile's inputs grow with its sides and its arithmetic with its area, so all but the arithmetic shrinks. Its loop
// makes as many rounds as before, and so waits as often.
Demand with_larger_tile(const FindingContext& context, int growth) {
  const double kept = 1 / std::sqrt(growth);
  Demand demand = context.demand();
  demand.blocks = divide_up(demand.blocks, growth);
  demand.busy_us[Unit::block_start] /= growth;
  const double issue_us = demand.busy_us[Unit::issue];
  const double fp32_us = arithmetic_us(context, Unit::fp32);
  const double fp32_lanes = context.workload.profile.limits().fp32_lanes;
  const double computing_us = std::min(issue_us, fp32_us * fp32_lanes / (kSchedulersPerSm * kWarpSize));
  demand.busy_us[Unit::issue] = std::lerp(computing_us, issue_us, kept);
  demand.busy_us[Unit::fp32] =
      std::lerp(std::min(fp32_us, demand.busy_us[Unit::fp32]), demand.busy_us[Unit::fp32], kept);
  for (const Unit unit : {Unit::l2, Unit::l1_shared, Unit::integer}) demand.busy_us[unit] *= kept;
  demand.interference = 1;
  return demand;
}

double most_tiled_speedup(const FindingContext& context) {
  return kReachedByTiles * context.estimate.time_us / multiplying_us(context);
}

}  // namespace

std::optional<Fault<Rereading>> find_rereading(const FindingContext& context) {
  constexpr double many_passes = 8;
  constexpr double holds_it_back = 0.6;  // of the level's ceiling
  // A tile takes a rewrite, and a gain of the solver's error would not repay it.
  constexpr double worth_a_rewrite = 1.25;
  const Workload& workload = context.workload;
  const Counters& counters = context.counters();
  // Conflicts and spills multiply the same traffic, and have simpler cures.
  constexpr double mostly = 0.5;
  if (!multiplies_inputs(context) || local_sectors(workload) > 0 ||
      counters.ratio(Counter::shared_bank_conflicts, Counter::shared_wavefronts) > mostly)
    return std::nullopt;

  const Utilization& busy = context.assessment.utilization;
  const Passes passes = passes_of(context);
  const Unit level = busy[Unit::l2] > busy[Unit::l1_shared] && passes.l2 >= many_passes ? Unit::l2 : Unit::l1_shared;
  const double times = level == Unit::l2 ? passes.l2 : passes.l1;
  if (times < many_passes || !(busy[level] >= holds_it_back)) return std::nullopt;

  std::optional<Fault<Rereading>> best;
  double wanted = worth_a_rewrite;
  constexpr int most_in_one_step = 16;
  for (int growth = 2; growth <= most_in_one_step && workload.needs.registers > 0; growth *= 2) {
    const int blocks_per_sm = blocks_with_larger_tile(workload, growth);
    if (blocks_per_sm == 0) break;
    const Fix fix{.demand = with_larger_tile(context, growth),
                  .stall = "memory",
                  .blocks_per_sm = blocks_per_sm,
                  .cost = LineCost::memory_wait,
                  .most_speedup = most_tiled_speedup(context)};
    const double speedup =
        std::min(*fix.most_speedup, speedup_of(workload, context.demand(), fix.demand, blocks_per_sm));
    if (speedup < wanted) continue;
    best = {{level, times, growth, workload.needs.shared_bytes() > 0}, fix};
    wanted = kWorthwhileSpeedup * speedup;
  }
  return best;
}

std::optional<Fault<ShallowPipeline>> find_shallow_pipeline(const FindingContext& context) {
  constexpr double long_wait = 0.2;      // of a block's life without queueing
  constexpr double least_growth = 1.25;  // A further stage adds a quarter to a half to the shared memory.
  constexpr double most_growth = 1.5;
  const Workload& workload = context.workload;
  const Demand& now = context.demand();
  const auto shared = static_cast<double>(workload.needs.shared_bytes());
  const double trips =
      context.counters().or_zero(Counter::l2_bytes_read) / static_cast<double>(workload.blocks) / shared;
  constexpr double is_a_loop = 4;
  const bool stages_its_loads =
      shared_bytes_moved(context.counters()) >= context.counters().or_zero(Counter::l2_bytes_read);
  if (!context.estimate.knows_waits || !now.synchronized || !stages_its_loads || shared <= 0 || trips < is_a_loop ||
      now.memory_wait < long_wait || !multiplies_inputs(context))
    return std::nullopt;

  const auto most_shared = static_cast<double>(workload.profile.limits().shared_bytes_per_block);
  if (least_growth * shared > most_shared) return std::nullopt;
  const int fitting = blocks_per_sm_with(workload, workload.needs.threads, std::min(most_growth, most_shared / shared));

  const double waiting_share = now.block_us * now.memory_wait * workload.waves() / context.estimate.time_us;
  // Only the first tile is still waited for.
  Demand demand = now;
  scale_memory_wait(demand, 1 / trips);
  return Fault<ShallowPipeline>{{std::min(1.0, waiting_share)},
                                {.demand = demand,
                                 .stall = "memory",
                                 .blocks_per_sm = std::clamp(fitting, 1, workload.blocks_per_sm),
                                 .cost = LineCost::memory_wait,
                                 .most_speedup = most_tiled_speedup(context)}};
}

std::optional<Fault<ThinIterations>> find_thin_iterations(const FindingContext& context) {
  using enum Counter;
  constexpr double is_a_loop = 4;            // loads of a warp
  constexpr double many_exchanges = 5;       // shuffles or accesses to shared memory for each load
  constexpr double for_each_exchange = 2.5;  // instructions: the exchange, its arithmetic, and some of the control
  constexpr double most_overhead = 0.9;
  constexpr double few_results = 0.1;  // stores for each load
  const Counters& counters = context.counters();
  const double requests = counters.or_zero(global_load_requests);
  const double exchanges = shared_bytes_moved(counters) / kLineBytes;
  // A warp's load has as many sectors as a thread's has bytes.
  const double width = counters.ratio(global_load_sectors, global_load_requests).value_or(kWidestLoadBytes);
  const bool reduces_in_a_loop = requests >= is_a_loop * context.workload.warps() &&
                                 counters[global_store_requests] < few_results * requests &&
                                 exchanges >= many_exchanges * requests && counters[instructions] > 0.0;
  // Asynchronous copies pass through shared memory too, and are fewer among the loads than among the requests.
  constexpr double nearly_all = 0.9;
  const bool copies = counters[loads].value_or(requests) < nearly_all * requests;
  if (!reduces_in_a_loop || copies || 2 * width > kWidestLoadBytes || multiplies_inputs(context)) return std::nullopt;

  const double factor = kWidestLoadBytes / std::max(1.0, width);
  const double overhead = std::min(most_overhead, for_each_exchange * exchanges / counters.or_zero(instructions));
  const double kept = 1 - overhead * (1 - 1 / factor);
  Demand demand = context.demand();
  demand.scale_sm_units(kept);
  demand.busy_us[Unit::l1_shared] = context.demand().busy_us[Unit::l1_shared] / factor;
  demand.sectors_per_wait *= factor;
  scale_memory_wait(demand, 1 / factor);
  scale_execution(demand, kept);
  return Fault<ThinIterations>{{std::round(width), overhead},
                               {.demand = demand, .stall = "short_memory", .cost = LineCost::instructions}};
}

}  // namespace warpbound
