#include "models/advice/kernel_kind.hpp"

#include <algorithm>

#include "models/advice/floor.hpp"
#include "models/advice/memory_faults.hpp"

namespace warpbound {

double shared_bytes_moved(const Counters& counters) {
  return kLineBytes * (counters.or_zero(Counter::shared_wavefronts) - counters.or_zero(Counter::shared_bank_conflicts));
}

Passes passes_of(const FindingContext& context) {
  const Counters& counters = context.counters();
  const Workload& workload = context.workload;
  // Data that stayed in L2 from the last launch never show at DRAM, and may be as much as it holds.
  const double buffers = data_bytes(workload.observation);
  const double resident = buffers > 0 ? std::min(buffers, workload.device.l2_bytes) : workload.device.l2_bytes;
  const double distinct = std::max({distinct_bytes(context).value_or(0), resident, 1.0});
  const double loaded = kSectorBytes * counters.or_zero(Counter::global_load_sectors);
  // Less than a byte for each thread holds no tile, so that traffic is a reduction's shuffles.
  const double staged = workload.needs.shared_bytes() >= workload.needs.threads ? shared_bytes_moved(counters) : 0;
  return {counters.or_zero(Counter::l2_bytes_read) / distinct, (loaded + staged) / distinct};
}

bool has_results_in_each_thread(const FindingContext& context) {
  constexpr double nearly_a_byte = 0.9;
  const Counters& counters = context.counters();
  // Where the useful bytes were not counted, a word in every other thread is sure.
  const double bytes_per_sector = counters[Counter::global_store_bytes_per_sector].value_or(kSectorBytes / 2.0);
  return counters.or_zero(Counter::global_store_sectors) * bytes_per_sector >=
         nearly_a_byte * context.workload.threads();
}

bool multiplies_inputs(const FindingContext& context) {
  using enum Counter;
  constexpr double most_loads_per_multiply = 3;
  const Counters& counters = context.counters();
  if (multiplies_matrices(context)) return true;
  const Architecture& arch = context.workload.profile.limits();
  const double busy_lanes =
      arithmetic_us(context, Unit::fp32) * arch.fp32_lanes + arithmetic_us(context, Unit::fp64) * arch.fp64_lanes;
  double multiplies = busy_lanes * context.workload.device.sms * context.workload.device.clock_mhz / kWarpSize;
  // Where operations were counted, additions count only beside some multiplications: a stencil adds its neighbours
  // before it weighs them, and a plain sum has no weights.
  constexpr double most_sums_per_multiply = 3;
  if (counters.has(fp32_fma) && !leans_on_fp16(context.workload)) {
    const double counted = counters.sum({fp32_fma, fp32_mul, fp32_fma_pairs, fp64_fma, fp64_mul}).value_or(0);
    const double sums = std::min(counters.sum({fp32_add, fp64_add}).value_or(0), most_sums_per_multiply * counted);
    multiplies = std::min(multiplies, (counted + sums) / kWarpSize);
  }
  return most_loads_per_multiply * multiplies >=
             counters.or_zero(global_load_requests) + shared_bytes_moved(counters) / kLineBytes &&
         has_results_in_each_thread(context);
}

bool reads_neighbours(const FindingContext& context, Unit level) {
  const std::optional<WastedSectors> waste = wasted_sectors_in(context.counters());
  return context.workload.needs.shared_bytes() == 0 && has_results_in_each_thread(context) &&
         (!waste || (level == Unit::l1_shared && wastes_one_sector(*waste)));
}

bool has_dot(const Workload& workload) {
  return workload.observation.tiling && workload.observation.tiling->products > 0;
}

bool multiplies_tiles(const FindingContext& context) {
  constexpr double shared_by_blocks = 2;
  const Passes passes = passes_of(context);
  return multiplies_inputs(context) &&
         (multiplies_matrices(context) || passes.l2 >= shared_by_blocks || passes.l1 >= kManyPasses);
}

}  // namespace warpbound
