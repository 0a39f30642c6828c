#include "models/advice/tiling_faults.hpp"

#include <algorithm>
#include <cmath>

#include "models/advice/authors.hpp"
#include "models/advice/floor.hpp"
#include "models/advice/kernel_kind.hpp"
#include "models/advice/memory_faults.hpp"
#include "models/advice/tile_plan.hpp"
#include "models/advice/triton_shapes.hpp"
#include "models/queueing/what_if.hpp"

namespace warpbound {
namespace {

// A tiled loop fills and drains its pipeline for every tile, so the best ones reach this share of a pipe's ceiling.
constexpr double kReachedByTiles = 0.8;

double most_tiled_speedup(const FindingContext& context) {
  // Where the work is on integers, half of their instructions are taken to make addresses.
  const double integer_us = multiplies_inputs(context) ? 0 : arithmetic_us(context, Unit::integer) / 2;
  return kReachedByTiles * context.estimate.time_us / std::max(multiplying_us(context), integer_us);
}

// A register or two that ptxas spills are no reason to keep other advice back.
bool leans_on_local_memory(const FindingContext& context) {
  constexpr double hardly = 0.05;
  const double others = global_sectors(context.counters()) + shared_bytes_moved(context.counters()) / kSectorBytes;
  return local_sectors(context.workload) > hardly * others;
}

// A tile's inputs grow with its sides and its arithmetic with its area, so all but the arithmetic shrinks. Its loop
// makes as many rounds as before, and so waits as often.
Demand with_tile(const FindingContext& context, double growth, double kept) {
  Demand demand = context.demand();
  demand.blocks = std::llround(std::ceil(static_cast<double>(demand.blocks) / growth));
  demand.busy_us[Unit::block_start] /= growth;
  const double issue_us = demand.busy_us[Unit::issue];
  const double fp32_us = arithmetic_us(context, Unit::fp32);
  const double fp32_lanes = context.workload.profile.limits().fp32_lanes;
  const double computing_us = std::min(issue_us, fp32_us * fp32_lanes / (kSchedulersPerSm * kWarpSize));
  demand.busy_us[Unit::issue] = std::lerp(computing_us, issue_us, kept);
  demand.busy_us[Unit::fp32] =
      std::lerp(std::min(fp32_us, demand.busy_us[Unit::fp32]), demand.busy_us[Unit::fp32], kept);
  for (const Unit unit : {Unit::l1_shared, Unit::integer}) demand.busy_us[unit] *= kept;
  if (only_converts_inputs(context)) demand.busy_us[Unit::special] *= kept;
  // The results stay as many, which matters where the parts of a split sum are added by atomics.
  const double adding_us = context.counters().or_zero(Counter::hottest_l2_atomic_busy) * context.estimate.time_us /
                           kAtomicsFullAtSeveralAddresses;
  demand.busy_us[Unit::l2] = std::lerp(std::min(adding_us, demand.busy_us[Unit::l2]), demand.busy_us[Unit::l2], kept);
  demand.interference = 1;
  // A thread's part of a round takes longer, in step with the values that it loads.
  scale_execution(demand, std::sqrt(growth));
  // Longer rounds cover more of the latency, if tiles are fetched ahead at all.
  if (context.workload.observation.tiling.value_or(Tiling{}).stages > 1) scale_memory_wait(demand, std::min(1.0, kept));
  return is_persistent(context.workload) ? regridded(demand, context.workload.blocks) : demand;
}

}  // namespace

std::optional<Fix> with_tile_grown(const FindingContext& context, double growth) {
  const Workload& workload = context.workload;
  if (const std::optional<TilePlan> own = TilePlan::of(context)) {
    const std::optional<TilePlan> plan = own->grown(growth);
    if (!plan) return std::nullopt;
    Demand demand = with_tile(context, growth, plan->traffic());
    demand.warps_per_block = plan->warps();
    demand.busy_us[Unit::tensor] *= tensor_rate_share(workload, own->tiling(), own->warps()) /
                                    tensor_rate_share(workload, plan->tiling(), plan->warps());
    return Fix{.demand = demand, .blocks_per_sm = plan->blocks_per_sm(), .change = plan->change()};
  }
  // More threads may share the sums, so only the SM's registers bound them, and not a thread's.
  const int registers = registers_with_more_sums(workload, growth) * workload.needs.threads;
  const int blocks_per_sm = std::min(workload.blocks_per_sm, workload.profile.limits().registers_per_sm / registers);
  if (blocks_per_sm == 0) return std::nullopt;
  return Fix{.demand = with_tile(context, growth, 1 / std::sqrt(growth)),
             .blocks_per_sm = blocks_per_sm,
             .change = growth > 1 ? Suggestion{.work_factor = static_cast<int>(growth)} : Suggestion{}};
}

std::optional<Fault<Rereading>> find_rereading(const FindingContext& context) {
  constexpr double holds_it_back = 0.6;  // of the level's ceiling
  const Workload& workload = context.workload;
  const Counters& counters = context.counters();
  // Conflicts and spills multiply the same traffic, and have simpler cures.
  constexpr double mostly = 0.5;
  if (leans_on_local_memory(context) ||
      (workload.needs.shared_bytes() > 0 &&
       counters.ratio(Counter::shared_bank_conflicts, Counter::shared_wavefronts) > mostly))
    return std::nullopt;

  const Utilization& busy = context.assessment.utilization;
  const Passes passes = passes_of(context);
  const Unit level = busy[Unit::l2] > busy[Unit::l1_shared] && passes.l2 >= kManyPasses ? Unit::l2 : Unit::l1_shared;
  const double times = level == Unit::l2 ? passes.l2 : passes.l1;
  if (!multiplies_inputs(context) && !reads_neighbours(context, level)) return std::nullopt;
  // A kernel with no tile at all, or one that feeds the tensor pipe, waits for its loads before any level is full.
  constexpr double untiled_passes = 256;
  const bool is_planned = TilePlan::of(context).has_value();
  const bool waits_first =
      uses_tensor_pipe(counters) || is_planned || (times >= untiled_passes && workload.needs.shared_bytes() == 0);
  // A filter's loads take as many instructions for their addresses, which fill the schedulers first.
  const std::optional<Limiter> limiter = context.assessment.bottleneck.limiter;
  const bool issues_first = (limiter == Limiter::issue || limiter == Limiter::integer) && level == Unit::l1_shared &&
                            workload.needs.shared_bytes() == 0 && busy[level] >= holds_it_back / 2;
  // Scattered loads pass whole sectors, of which they use a part.
  const std::optional<WastedSectors> waste =
      workload.needs.shared_bytes() == 0 ? wasted_sectors_in(counters) : std::nullopt;
  const double used = waste && !waste->by_stores ? waste->needed / waste->touched : 1;
  if (used * times < kManyPasses || !(busy[level] >= holds_it_back || waits_first || issues_first)) return std::nullopt;

  std::optional<Fault<Rereading>> best;
  double wanted = is_planned ? kWorthwhileSpeedup : kWorthARewrite;
  const int most_in_one_step = is_planned ? 64 : workload.needs.tensor_memory ? 2 : 16;
  for (int growth = 2; growth <= most_in_one_step && workload.needs.registers > 0; growth *= 2) {
    std::optional<Fix> fix = with_tile_grown(context, growth);
    if (!fix) break;
    fix->stall = "memory";
    fix->cost = level == Unit::l2 ? LineCost::memory_wait : LineCost::instructions;
    fix->most_speedup = most_tiled_speedup(context);
    const double speedup = std::min(most_tiled_speedup(context), speedup_of(context, *fix));
    if (speedup < wanted) continue;
    best = {{level, times, growth, workload.needs.shared_bytes() > 0}, *fix};
    wanted = kWorthwhileSpeedup * speedup;
  }
  return best;
}

std::optional<IdleTensorCores> find_idle_tensor_cores(const FindingContext& context) {
  using enum Counter;
  constexpr double long_sums = 256;   // multiply-adds for each stored word
  constexpr double nearly_all = 0.9;  // of the floating-point operations
  constexpr double much_faster = 4;
  const Counters& counters = context.counters();
  const auto& rates = context.workload.device.pipe_gops;
  const double times_faster = rates[Pipe::tensor].value_or(0) / rates[Pipe::fp32].value_or(1);
  const double multiply_adds = counters.or_zero(fp32_fma);
  const double stored_words = counters.or_zero(global_store_sectors) * kSectorBytes / sizeof(float);
  const bool is_product = multiplies_inputs(context) && passes_of(context).l2 >= kManyPasses &&
                          multiply_adds >= long_sums * stored_words &&
                          multiply_adds >= nearly_all * counters.sum({fp32_fma, fp32_add, fp32_mul}).value_or(1);
  if (!is_product || leans_on_local_memory(context) || uses_tensor_pipe(counters) || multiplies_matrices(context) ||
      times_faster < much_faster)
    return std::nullopt;
  const int capability = compute_capability(context.workload.profile.arch);
  return IdleTensorCores{times_faster, capability >= 80, capability >= kFirstWithWarpGroupProducts};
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
  // Warps that wait for bulk copies do so at mbarriers.
  const bool waits_together = now.synchronized || reads_in_bulk(context.counters());
  if (!context.estimate.knows_waits || !waits_together || !stages_its_loads || shared <= 0 || trips < is_a_loop ||
      now.memory_wait < long_wait || !multiplies_tiles(context))
    return std::nullopt;

  // cp.async moves at least a word, and Triton has stages only where it can use that.
  const bool is_triton = author_of(workload.observation) == Author::triton;
  const bool can_copy = compute_capability(workload.profile.arch) >= 80;
  const auto sectors = context.counters().ratio(Counter::global_load_sectors, Counter::global_load_requests);
  if (is_triton && (!can_copy || (sectors.value_or(4) < 4 && !reads_in_bulk(context.counters())))) return std::nullopt;

  int fitting = workload.blocks_per_sm;
  bool is_shared_full = false;
  Suggestion change;
  if (const std::optional<TilePlan> own = TilePlan::of(context)) {
    const std::optional<TilePlan> plan = own->with_more_stages();
    if (!plan) return std::nullopt;
    fitting = plan->blocks_per_sm();
    change = plan->change();
  } else {
    const auto most_shared = static_cast<double>(workload.profile.limits().shared_bytes_per_block);
    is_shared_full = least_growth * shared > most_shared;
    // It may have many stages already, and then some of its warps wait although the others keep a unit full.
    if (is_shared_full && (is_triton || context.assessment.bottleneck.limiter != Limiter::memory_latency))
      return std::nullopt;
    if (!is_shared_full)
      fitting = blocks_per_sm_with(workload, {.shared_bytes = std::min(most_growth * shared, most_shared)});
    if (const std::optional<int> stages = workload.observation.tiling.value_or(Tiling{}).stages)
      change.num_stages = *stages + 1;
  }

  const double waiting_share = now.block_us * now.memory_wait * workload.waves() / context.estimate.time_us;
  // Only the first tile is still waited for.
  Demand demand = now;
  scale_memory_wait(demand, 1 / trips);
  return Fault<ShallowPipeline>{{std::min(1.0, waiting_share), can_copy, is_shared_full},
                                {.demand = demand,
                                 .stall = "memory",
                                 .blocks_per_sm = std::clamp(fitting, 1, workload.blocks_per_sm),
                                 .cost = LineCost::memory_wait,
                                 .most_speedup = most_tiled_speedup(context),
                                 .change = change}};
}

std::optional<Fault<ThinIterations>> find_thin_iterations(const FindingContext& context) {
  using enum Counter;

  constexpr double many_exchanges = 5;       // shuffles or accesses to shared memory for each load
  constexpr double for_each_exchange = 2.5;  // instructions: the exchange, its arithmetic, and some of the control
  constexpr double most_overhead = 0.9;
  const Counters& counters = context.counters();
  const double requests = counters.or_zero(global_load_requests);
  const double exchanges = shared_bytes_moved(counters) / kLineBytes - counters.or_zero(shared_atomic_wavefronts);
  // A warp's load has as many sectors as a thread's has bytes.
  const double width = counters.ratio(global_load_sectors, global_load_requests).value_or(kWidestLoadBytes);
  // A single round that leaves one result for a block is find_barrier_waits()'s to name.
  const bool reduces = requests > 0 &&
                       (requests >= kLoadsOfALoop * context.workload.warps() || has_results_in_each_thread(context)) &&
                       exchanges >= many_exchanges * requests && counters[instructions] > 0.0;
  // Asynchronous copies pass through shared memory too, and are fewer among the loads than among the requests.
  constexpr double nearly_all = 0.9;
  const bool copies = counters[loads].value_or(requests) < nearly_all * requests;
  // Threads that meet at no barrier use shared memory for their own values.
  const bool is_private = context.workload.needs.shared_bytes() > 0 && !context.demand().synchronized;
  if (!reduces || copies || is_private || 2 * width > kWidestLoadBytes || multiplies_tiles(context))
    return std::nullopt;

  const double factor = kWidestLoadBytes / std::max(1.0, width);
  const double overhead = std::min(most_overhead, for_each_exchange * exchanges / counters.or_zero(instructions));
  const double kept = 1 - overhead * (1 - 1 / factor);
  Demand demand = context.demand();
  demand.scale_sm_units(kept);
  demand.busy_us[Unit::l1_shared] = context.demand().busy_us[Unit::l1_shared] / factor;
  widen_loads(context, demand, factor);
  scale_memory_wait(demand, 1 / factor);
  scale_execution(demand, kept);
  return Fault<ThinIterations>{{std::round(width), overhead},
                               {.demand = demand,
                                .stall = "short_memory",
                                .cost = LineCost::instructions,
                                .change = with_wider_loads(context.workload, factor)}};
}

std::optional<Fault<SpareThreads>> find_spare_threads(const FindingContext& context) {
  const Workload& workload = context.workload;
  const double elements = elements_per_thread(workload);
  const std::optional<TilePlan> plan = TilePlan::of(context);
  if (!plan && (elements <= 0 || elements >= 1 || has_dot(workload))) return std::nullopt;
  const double bytes = elements * workload.observation.tiling.value_or(Tiling{}).element_bytes;
  const int own = workload.needs.warps();
  const int warps = plan ? plan->useful_warps() : std::max(1, static_cast<int>(own * bytes / kWidestLoadBytes));
  if (warps >= own) return std::nullopt;
  // Only the repeated work is sure to go. In attention that is the softmax, since warps share a product's columns.
  const double share = static_cast<double>(warps) / own;
  Demand demand = context.demand();
  demand.scale_sm_units(plan ? (1 + share) / 2 : std::max(elements, share));
  demand.busy_us[Unit::tensor] = context.demand().busy_us[Unit::tensor];
  demand.warps_per_block = warps;
  return Fault<SpareThreads>{{plan ? plan->tiling().tile[0] : std::llround(elements * workload.needs.threads),
                              plan.has_value(), workload.needs.threads},
                             {.demand = demand,
                              .blocks_per_sm = blocks_per_sm_with(workload, {.threads = warps * kWarpSize}),
                              .change = {.num_warps = warps}}};
}

std::optional<Fault<ShallowTiles>> find_shallow_tiles(const FindingContext& context) {
  const std::optional<TilePlan> own = TilePlan::of(context);
  const std::optional<TilePlan> plan = own ? own->deepened() : std::nullopt;
  if (!plan) return std::nullopt;
  // Before Hopper half a line is enough, and a deeper tile would take the room of stages or of another block.
  const int row_bytes = own->tiling().depth * own->tiling().element_bytes;
  if (compute_capability(context.workload.profile.arch) < kFirstWithWarpGroupProducts && 2 * row_bytes >= kLineBytes)
    return std::nullopt;
  // Rounds become fewer, and with them barriers, addresses and waits. L2 gets fewer requests for the same bytes.
  const double kept = static_cast<double>(own->tiling().depth) / plan->tiling().depth;
  Demand demand = context.demand();
  for (const Unit unit : {Unit::issue, Unit::integer}) demand.busy_us[unit] *= kept;
  const double sending_us =
      context.counters().or_zero(Counter::l2_bytes_read) / context.workload.device.l2_gb_per_s / 1000;
  demand.busy_us[Unit::l2] = std::min(demand.busy_us[Unit::l2], sending_us);
  demand.busy_us[Unit::l1_shared] = std::min(
      demand.busy_us[Unit::l1_shared], wavefronts_us(context, shared_bytes_moved(context.counters()) / kLineBytes));
  scale_memory_wait(demand, kept);
  scale_execution(demand, kept);
  restore_streaming(context, demand);
  demand.warps_per_block = plan->warps();
  return Fault<ShallowTiles>{{row_bytes},
                             {.demand = demand,
                              .stall = "memory",
                              .blocks_per_sm = plan->blocks_per_sm(),
                              .cost = LineCost::memory_wait,
                              .most_speedup = most_tiled_speedup(context),
                              .change = plan->change()}};
}

}  // namespace warpbound
