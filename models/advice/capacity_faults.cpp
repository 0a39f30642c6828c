#include "models/advice/capacity_faults.hpp"

#include <algorithm>
#include <cmath>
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

}  // namespace

std::optional<Fault<LocalMemory>> find_local_memory(const FindingContext& context) {
  using enum Counter;
  // Threads that all use the same place touch four sectors; more means an array with an index of each thread's own.
  constexpr double uniform_sectors = 4;
  constexpr double scattered = 1.25;
  const Counters& counters = context.counters();
  const Workload& workload = context.workload;
  const double local = local_sectors(workload);
  if (local <= 0) return std::nullopt;
  const double global = global_sectors(counters);
  const double kept = global / (global + local);
  const double local_loads = counters.or_zero(loads) - counters.or_zero(global_load_requests);
  const double sectors_each =
      local_loads > 0 ? std::max(uniform_sectors, counters.or_zero(local_load_sectors) / local_loads) : uniform_sectors;
  const double accesses = local / sectors_each;
  const std::int64_t spilled = spilled_bytes(workload.observation.resources);
  const bool is_indexed = spilled == 0 && sectors_each > scattered * uniform_sectors;

  Demand demand = context.demand();
  demand.reuse = {};
  demand.interference = 1;
  const auto of_global = [&](Counter dram_bytes, Counter sectors) {
    return std::min(counters.or_zero(dram_bytes), kSectorBytes * counters.or_zero(sectors));
  };
  const double global_bytes =
      of_global(dram_bytes_read, global_load_sectors) + of_global(dram_bytes_written, global_store_sectors);
  demand.busy_us[Unit::dram] = std::min(demand.busy_us[Unit::dram], streaming_us(context, global_bytes));
  demand.busy_us[Unit::l2] *= kept;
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
  return Fault<LocalMemory>{{1 - kept, spilled, is_indexed, has_all_registers(workload),
                             counters.has(local_load_sectors) || counters.has(local_store_sectors)},
                            {.demand = demand, .stall = "memory", .cost = LineCost::local_sectors}};
}

std::optional<Fault<Thrashing>> find_thrashing(const FindingContext& context) {
  constexpr double refetched = 2;
  constexpr double refetched_by_blocks = 1.25;  // which the misses show more surely than the buffers' size does
  const Counters& counters = context.counters();
  const Ceilings& device = context.workload.device;
  Demand demand = context.demand();
  const double moved = counters.dram_bytes().value_or(0);
  double needed = buffer_bytes(context.workload.observation);
  if (needed <= 0 || moved < refetched * needed) {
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
  return Fault<Thrashing>{{moved, needed}, {.demand = demand, .stall = "memory", .cost = LineCost::dram_bytes}};
}

}  // namespace warpbound
