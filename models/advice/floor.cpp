#include "models/advice/floor.hpp"

#include <algorithm>

#include "models/advice/kernel_kind.hpp"
#include "models/data/chip_traits.hpp"
#include "models/queueing/solver.hpp"

namespace warpbound {
namespace {

// The share of a unit's time that is left once the fix that helps it most is made.
double share_left(const Demand& demand, std::span<const Fix> fixes, Unit unit) {
  double left = 1;
  for (const Fix& fix : fixes) {
    if (demand.busy_us[unit] > 0) left = std::min(left, fix.demand.busy_us[unit] / demand.busy_us[unit]);
  }
  return left;
}

double counted_us(const FindingContext& context, Unit unit) {
  return context.estimate.counted_busy_us[unit].value_or(0);
}

double moving_us(const FindingContext& context, std::span<const Fix> fixes) {
  const Counters& counters = context.counters();
  const double moved = counters.dram_bytes().value_or(0);
  double dram_us = counted_us(context, Unit::dram) * (moved > 0 ? distinct_bytes(context).value_or(moved) / moved : 1);
  for (const Fix& fix : fixes) {
    if (fix.demand.busy_us[Unit::dram] < context.demand().busy_us[Unit::dram])
      dram_us = std::min(dram_us, fix.demand.busy_us[Unit::dram]);
  }
  // Data that stay in L2 between launches must still pass through it once.
  if (!has_counters(context.estimate.basis)) return std::max(dram_us, counted_us(context, Unit::l2));
  const double through_l2 = counters.sum({Counter::l2_bytes_read, Counter::l2_bytes_written}).value_or(0);
  const double buffers = data_bytes(context.workload.observation);
  if (buffers > context.workload.device.l2_bytes) return dram_us;
  return std::max(dram_us, std::min(buffers, through_l2) / context.workload.device.l2_gb_per_s / 1000);
}

double computing_us(const FindingContext& context, std::span<const Fix> fixes) {
  const auto needed_us = [&](Unit pipe) {
    return std::min(arithmetic_us(context, pipe),
                    counted_us(context, pipe) * share_left(context.demand(), fixes, pipe));
  };
  const double floating_us =
      std::max({needed_us(Unit::fp32), needed_us(Unit::fp64),
                only_converts_inputs(context) ? 0 : needed_us(Unit::special), needed_us(Unit::tensor)});
  // Beside real floating-point work, integer instructions are taken to make addresses.
  constexpr double hardly = 0.1;
  return floating_us > hardly * needed_us(Unit::integer) ? floating_us : needed_us(Unit::integer);
}

}  // namespace

std::optional<double> distinct_bytes(const FindingContext& context) {
  using enum Counter;
  const Counters& counters = context.counters();
  const Observation& observation = context.workload.observation;
  const std::optional<double> moved = counters.dram_bytes();
  if (!moved) return std::nullopt;
  // DRAM also takes what earlier work left dirty in L2, such as the profiler's own 14 MB on an H100. Bulk copies and
  // atomics are not among the stores' sectors, but atomics seldom write much.
  std::optional<double> stored = counters[l2_bytes_written];
  if (!stored && counters.has(global_store_sectors) && !reads_in_bulk(counters))
    stored = kSectorBytes * counters.or_zero(global_store_sectors);
  const double of_others = stored ? std::max(0.0, counters.or_zero(dram_bytes_written) - *stored) : 0;
  double bytes = (*moved - of_others) / context.demand().reuse.dram_factor;
  if (const double buffers = data_bytes(observation); buffers > 0) {
    bytes = std::min(bytes, std::min(buffers, counters.or_zero(dram_bytes_read)) +
                                std::min(buffers, counters.or_zero(dram_bytes_written)));
  }
  if (observation.simulation) {
    for (const TrafficAt& at : observation.simulation->traffic) bytes = std::min(bytes, at.dram_bytes);
  }
  return bytes;
}

double tensor_rate_share(const Workload& workload, const Tiling& tiling, int warps) {
  constexpr int group_warps = 4, group_rows = 64;
  const bool is_too_small =
      tiling.products > 0 && !tiling.tile.empty() && (tiling.tile[0] < group_rows || warps < group_warps);
  return is_too_small ? traits_of(compute_capability(workload.profile.arch)).warp_matrix_share : 1;
}

double arithmetic_us(const FindingContext& context, Unit pipe) {
  using enum Counter;
  const Workload& workload = context.workload;
  if (pipe == Unit::tensor && workload.observation.tiling)
    return counted_us(context, pipe) *
           tensor_rate_share(workload, *workload.observation.tiling, workload.needs.warps());
  const Counters& counters = context.counters();
  const double fma = counters.or_zero(fma_busy);
  if (pipe != Unit::fp32 || fma <= counters.or_zero(fp16_busy)) return counted_us(context, pipe);
  // Integer multiplies run on the heavy half of this pipe alone, so the light half shows the floating-point work.
  const double light = 2 * fma - counters[fma_heavy_busy].value_or(fma);
  const double busy_us = counted_us(context, pipe) * std::clamp(light / fma, 0.0, 1.0);
  // Conversions and moves take the pipe too. Work on pairs of halves does, but is not among these operations, so they
  // count only where they are a good part of the pipe's time.
  constexpr double good_part = 0.2;
  const double operations_us = counters.sum({fp32_fma, fp32_add, fp32_mul}).value_or(0) /
                               workload.profile.limits().fp32_lanes / workload.device.sms /
                               counted_clock_mhz(counters).value_or(workload.device.clock_mhz);
  const bool converts_much = operations_us > good_part * busy_us && 2 * operations_us < busy_us;
  return converts_much ? operations_us : busy_us;
}

double multiplying_us(const FindingContext& context) {
  return std::max(
      {arithmetic_us(context, Unit::fp32), arithmetic_us(context, Unit::fp64), arithmetic_us(context, Unit::tensor)});
}

bool multiplies_matrices(const FindingContext& context) {
  // Attention's softmax may take longer than its products.
  const double rival_us = has_dot(context.workload) ? 0 : arithmetic_us(context, Unit::fp32);
  return arithmetic_us(context, Unit::tensor) > rival_us;
}

bool only_converts_inputs(const FindingContext& context) {
  const std::optional<Tiling>& tiling = context.workload.observation.tiling;
  return tiling && tiling->products == 1 && !tiling->reduces && multiplies_matrices(context) &&
         2 * context.counters().or_zero(Counter::conversions) >
             kWarpSize * instructions_at(context, Counter::special_busy, kSpecialLanes);
}

std::optional<double> floor_us(const FindingContext& context, std::span<const Fix> fixes) {
  const Estimate& estimate = context.estimate;
  const Observation& observation = context.workload.observation;
  const bool is_counted = has_counters(estimate.basis);
  const bool knows_bytes =
      is_counted ? estimate.counted_busy_us[Unit::dram].has_value() : observation.declared.bytes.has_value();
  const bool knows_arithmetic = is_counted ? estimate.knows_pipes : observation.declared.flops.has_value();
  const double work_us = std::max(moving_us(context, fixes), computing_us(context, fixes));
  const double share = std::min(1.0, (kLaunchOverheadUs + work_us) / estimate.time_us);
  // What is not known can only raise the floor, which matters little once the time is near it.
  if (!(knows_bytes && knows_arithmetic) && share * kNearTheFloor < 1) return std::nullopt;
  return share * observation.time_us.value_or(estimate.time_us);
}

}  // namespace warpbound
