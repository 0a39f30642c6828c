#include "models/advice/capacity_faults.hpp"

#include <algorithm>
#include <cmath>

#include "models/advice/authors.hpp"
#include "models/advice/tile_plan.hpp"
#include "models/advice/triton_shapes.hpp"
#include "models/data/chip_traits.hpp"

namespace warpbound {

namespace {

// An array in a loop that was not unrolled also pays for its indices and for the loop, largely on the integer pipe.
void drop_instructions(const FindingContext& context, Demand& demand, double accesses, bool may_be_array) {
  constexpr double most_for_indexing = 3;  // for each access
  constexpr double least_kept = 0.1;
  const double on_integers = instructions_at(context, Counter::alu_busy, kIntegerLanes);
  const double indexing = may_be_array ? std::min(most_for_indexing * accesses, 2 * on_integers) : 0;
  const double kept = std::max(
      least_kept, 1 - (accesses + indexing) / std::max(1.0, context.counters().or_zero(Counter::instructions)));
  demand.busy_us[Unit::issue] *= kept;
  demand.busy_us[Unit::integer] *= 1 - indexing / std::max(1.0, 2 * on_integers);
  scale_execution(demand, kept);
}

// Triton spreads a tile over its warps; in CUDA C++ a cap on registers can be raised.
Suggestion change_for_spills(const FindingContext& context) {
  const Workload& workload = context.workload;
  if (const std::optional<TilePlan> own = TilePlan::of(context)) {
    const std::optional<TilePlan> plan = own->without_spills();
    return plan ? plan->change() : Suggestion{};
  }
  if (author_of(workload.observation) == Author::triton) return with_room_for_tile(workload);
  const int register_file = workload.profile.limits().registers_per_sm;
  const int most = std::min(kMostRegisters, register_file / (workload.needs.warps() * kWarpSize) / 8 * 8);
  const bool is_capped = spilled_bytes(workload.observation.resources) > 0 && workload.needs.registers < most;
  return is_capped ? Suggestion{.max_registers = most} : Suggestion{};
}

}  // namespace

std::optional<Fault<LocalMemory>> find_local_memory(const FindingContext& context) {
  using enum Counter;
  // Threads that all use the same place touch four sectors; more means an array with an index of each thread's own.
  constexpr double uniform_sectors = 4;
  constexpr double scattered = 1.25;
  const Counters& counters = context.counters();
  const Workload& workload = context.workload;
  const double local = local_sectors(workload);
  const std::optional<TilePlan> tiles = TilePlan::of(context);
  // A kernel without a stack has not spilled, whatever its tile seems to need.
  const bool overflows = tiles && tiles->overflows_registers() && workload.observation.resources.stack_bytes != 0;
  if (local <= 0 && !overflows) return std::nullopt;
  const double global = global_sectors(counters);
  const double kept = local > 0 ? global / (global + local) : 1;
  const double local_loads = counters.or_zero(loads) - counters.or_zero(global_load_requests);
  const double sectors_each =
      local_loads > 0 ? std::max(uniform_sectors, counters.or_zero(local_load_sectors) / local_loads) : uniform_sectors;
  const double accesses = local / sectors_each;
  const std::int64_t spilled = spilled_bytes(workload.observation.resources);
  const bool copies_argument =
      2 * simulated_cost(context, LineCost::argument_copies) > counters.or_zero(local_store_sectors);
  const bool is_indexed = spilled == 0 && !copies_argument && sectors_each > scattered * uniform_sectors;

  Demand demand = context.demand();
  demand.reuse = {};
  demand.interference = 1;
  const auto of_global = [&](Counter dram_bytes, Counter sectors) {
    return std::min(counters.or_zero(dram_bytes), kSectorBytes * counters.or_zero(sectors));
  };
  const double global_bytes =
      of_global(dram_bytes_read, global_load_sectors) + of_global(dram_bytes_written, global_store_sectors);
  demand.busy_us[Unit::dram] = std::min(demand.busy_us[Unit::dram], streaming_us(context, global_bytes));
  // Spills are half stores, which take L2 longer than loads.
  const double loading_us = kSectorBytes * global / workload.device.l2_gb_per_s / 1000;
  const bool mostly_loads = counters[global_load_sectors] > counters[global_store_sectors];
  demand.busy_us[Unit::l2] =
      std::min(demand.busy_us[Unit::l2] * kept, mostly_loads ? loading_us : demand.busy_us[Unit::l2]);
  // Such an array moves to shared memory, which takes the same path; all else stays in registers.
  const double requests =
      counters.sum({global_load_requests, global_store_requests}).value_or(0) + (is_indexed ? accesses : 0);
  demand.busy_us[Unit::l1_shared] = std::min(
      demand.busy_us[Unit::l1_shared], wavefronts_us(context, std::max(requests, global * kSectorBytes / kLineBytes) +
                                                                  counters.or_zero(shared_wavefronts)));
  if (!is_indexed) drop_instructions(context, demand, accesses, spilled == 0 && !has_all_registers(workload));
  // What is left of the waits is for the global loads, and for shared memory.
  const Ceilings& device = workload.device;
  const double shared_cycles = is_indexed ? local_loads / workload.warps() * device.l1_latency_cycles / 2 : 0;
  const double memory_us = demand.block_us * demand.memory_wait;
  scale_memory_wait(demand, std::min(1.0, kept + shared_cycles / device.clock_mhz / std::max(memory_us, 1e-9)));
  // Short of registers, ptxas also waits for each product before it starts the next.
  if (overflows) scale_execution(demand, 1.0 / 2);
  return Fault<LocalMemory>{
      {1 - kept, spilled, is_indexed, has_all_registers(workload),
       counters.has(local_load_sectors) || counters.has(local_store_sectors), copies_argument, overflows},
      {.demand = demand,
       .stall = "memory",
       .cost = LineCost::local_sectors,
       .change = change_for_spills(context),
       .comes_first = author_of(workload.observation) == Author::triton && local > global}};
}

std::optional<Fault<Thrashing>> find_thrashing(const FindingContext& context) {
  constexpr double refetched = 2;
  constexpr double refetched_by_blocks = 1.25;  // which the misses show more surely than the buffers' size does
  const Counters& counters = context.counters();
  const Ceilings& device = context.workload.device;
  Demand demand = context.demand();
  const double moved = counters.dram_bytes().value_or(0);
  const double buffers = data_bytes(context.workload.observation);
  double needed = buffers;
  // Any tiled kernel fetches its inputs a few times, which costs nothing while DRAM idles.
  constexpr double matters = 0.5;
  if (needed <= 0 || moved < refetched * needed || !(context.assessment.utilization[Unit::dram] > matters)) {
    if (demand.reuse.dram_factor < refetched_by_blocks) return std::nullopt;
    needed = moved / demand.reuse.dram_factor;
  }
  const double kept = needed / moved;
  demand.reuse = {};
  demand.busy_us[Unit::dram] = std::min(demand.busy_us[Unit::dram], streaming_us(context, needed));
  // About half of L2's work for a miss is to take the line in, which it does not do for stores.
  const double fetched_share =
      counters.or_zero(Counter::l2_bytes_read) /
      std::max(1.0, counters.sum({Counter::l2_bytes_read, Counter::l2_bytes_written}).value_or(0));
  demand.busy_us[Unit::l2] *=
      1 - (counters.or_zero(Counter::local_store_sectors) > 0 ? 0 : fetched_share * (1 - kept) / 2);
  scale_memory_wait(demand, std::lerp(device.l2_latency_cycles / device.dram_latency_cycles, 1.0, kept));
  // Local memory that crowds the caches is the cause, so its finding comes first.
  const auto local = local_sectors(context.workload) > 0 ? find_local_memory(context) : std::nullopt;
  const auto most_speedup = local ? std::optional(speedup_of(context, local->fix)) : std::nullopt;
  return Fault<Thrashing>{
      {moved, buffers > 0 ? std::min(buffers, needed) : needed},
      {.demand = demand, .stall = "memory", .cost = LineCost::dram_bytes, .most_speedup = most_speedup}};
}

}  // namespace warpbound
