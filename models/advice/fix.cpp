#include "models/advice/fix.hpp"

#include <algorithm>

#include "models/queueing/what_if.hpp"

namespace warpbound {

double speedup_of(const FindingContext& context, const Fix& fix) {
  const Workload& workload = context.workload;
  return speedup_of(workload, context.demand(), fix.demand, fix.blocks_per_sm.value_or(workload.blocks_per_sm));
}

void scale_wait(Demand& demand, double share, double factor) {
  const double change = 1 + share * (factor - 1);
  demand.block_us *= change;
  for (double* part : {&demand.memory_wait, &demand.barrier_wait, &demand.turnaround})
    *part = std::min(1.0, *part / change);
}

void scale_memory_wait(Demand& demand, double factor) {
  const double share = demand.memory_wait;
  demand.memory_wait *= factor;
  scale_wait(demand, share, factor);
}

Demand regridded(Demand demand, std::int64_t blocks) {
  const double work_per_block = static_cast<double>(demand.blocks) / static_cast<double>(blocks);
  demand.memory_wait *= work_per_block;
  demand.barrier_wait *= work_per_block;
  const double working = 1 - demand.turnaround;
  const double change = demand.turnaround + working * work_per_block;
  demand.block_us *= change;
  for (double* part : {&demand.memory_wait, &demand.barrier_wait, &demand.turnaround}) *part /= change;
  demand.busy_us[Unit::block_start] /= work_per_block;
  demand.blocks = blocks;
  return demand;
}

void scale_execution(Demand& demand, double factor) {
  scale_wait(demand, std::max(0.0, 1 - demand.memory_wait - demand.turnaround), factor);
}

double wavefronts_us(const FindingContext& context, double wavefronts) {
  constexpr double attainable = 0.95;
  const Ceilings& device = context.workload.device;
  return wavefronts / device.sms / counted_clock_mhz(context.counters()).value_or(device.clock_mhz) / attainable;
}

double instructions_at(const FindingContext& context, Counter busy, double lanes) {
  const Counters& counters = context.counters();
  return counters.or_zero(busy) * counters.or_zero(Counter::cycles) * context.workload.device.sms * lanes / kWarpSize;
}

void restore_streaming(const FindingContext& context, Demand& demand) {
  for (const Unit unit : {Unit::dram, Unit::l2})
    demand.busy_us[unit] =
        std::min(demand.busy_us[unit], context.estimate.counted_busy_us[unit].value_or(demand.busy_us[unit]));
}

void widen_loads(const FindingContext& context, Demand& demand, double factor) {
  demand.sectors_per_wait *= factor;
  restore_streaming(context, demand);
}

double streaming_us(const FindingContext& context, double bytes) {
  return bytes / context.workload.device.dram_gb_per_s(context.demand().read_share) / 1000;
}

int blocks_per_sm_with(const Workload& workload, const ChangedBlock& block) {
  BlockNeeds needs = workload.needs;
  needs.threads = block.threads.value_or(needs.threads);
  needs.registers = block.registers.value_or(needs.registers);
  needs.dynamic_shared_bytes = block.shared_bytes ? std::llround(*block.shared_bytes) : needs.shared_bytes();
  needs.static_shared_bytes = 0;
  needs.carveout_percent.reset();
  return residency(workload.profile.limits(), needs).blocks;
}

int registers_with_more_sums(const Workload& workload, double growth) {
  constexpr int for_addresses = 32;  // registers of a thread that hold no sum
  return for_addresses + static_cast<int>(growth * std::max(1, workload.needs.registers - for_addresses));
}

bool is_persistent(const Workload& workload) {
  return workload.blocks <= workload.wave_blocks() && workload.blocks % workload.device.sms == 0;
}

const LineAccess* worst_access(const FindingContext& context, LineCost cost) {
  const std::optional<Simulation>& simulation = context.workload.observation.simulation;
  return simulation ? simulation->worst_access(cost) : nullptr;
}

double simulated_cost(const FindingContext& context, LineCost cost) {
  const std::optional<Simulation>& simulation = context.workload.observation.simulation;
  if (!simulation) return 0;
  double total = 0;
  for (const SimulatedLine& line : simulation->lines) total += line.costs[cost];
  return total;
}

bool has_all_registers(const Workload& workload) {
  return workload.needs.registers >= std::min(kMostRegisters, workload.profile.limits().registers_per_thread);
}

double local_sectors(const Workload& workload) {
  using enum Counter;
  const Counters& counters = workload.counters();
  if (const auto counted = counters.sum({local_load_sectors, local_store_sectors})) return *counted;
  // Loads through generic pointers to shared memory are among the others too, but seldom outnumber the global ones.
  const double others = counters.or_zero(loads) - counters.or_zero(global_load_requests);
  const std::optional<std::int64_t> stack_bytes = workload.observation.resources.stack_bytes;
  const bool may_spill = stack_bytes ? *stack_bytes > 0 : has_all_registers(workload);
  const bool spills = may_spill && counters[global_load_requests] > 0.0 && others > counters[global_load_requests];
  constexpr double sectors_each = 4;
  return spills ? 2 * sectors_each * others : 0;  // What is loaded was also stored.
}

double data_bytes(const Observation& observation) {
  return observation.simulation ? observation.simulation->touched_bytes : buffer_bytes(observation);
}

double global_sectors(const Counters& counters) {
  return counters.sum({Counter::global_load_sectors, Counter::global_store_sectors}).value_or(0);
}

}  // namespace warpbound
