#include "analyzer/inputs/ncu/ncu_device.hpp"

#include <cmath>
#include <set>

#include "analyzer/inputs/ncu/ncu_counters.hpp"
#include "analyzer/inputs/ncu/ncu_shape.hpp"
#include "models/base/arithmetic.hpp"
#include "models/base/strings.hpp"
#include "models/data/catalogue.hpp"
#include "support/numbers.hpp"

namespace warpbound {
namespace {

int stated_capability(const NcuLaunch& launch) {
  const auto major = whole<int>(launch.get("device__attribute_compute_capability_major"));
  const auto minor = whole<int>(launch.get("device__attribute_compute_capability_minor"));
  if (major && minor) return 10 * *major + *minor;
  // A spreadsheet turns 9.0 into 9, or into 9,0.
  const auto stated = plain_number(replace_all(launch.capability, ",", "."));
  if (launch.capability.empty()) return 0;
  if (!(stated > 0.0)) {
    throw InputError(concat("the CC '", launch.capability,
                            "' is no compute capability, such as 8.6; a spreadsheet may have taken it for a date"));
  }
  return *whole<int>(*stated * 10);
}

std::optional<double> sm_count_of(const NcuLaunch& launch) {
  if (const auto stated = launch.first_of({"launch__sm_count", "device__attribute_multiprocessor_count"}))
    return stated;
  if (const auto by_waves = other_factor_of_wave(launch, stated_blocks_per_sm(launch, std::nullopt))) return *by_waves;
  constexpr double precise_enough = 10;  // A smaller mean is too coarse at two decimals.
  const auto of_scheduler = launch.get("smsp__inst_executed.avg");
  return of_scheduler > precise_enough
             ? quotient(launch.get("smsp__inst_executed.sum"), *of_scheduler * kSchedulersPerSm)
             : std::nullopt;
}

std::optional<double> memory_clock_hz(const NcuLaunch& launch) {
  return launch.get("dram__cycles_elapsed.avg.per_second");
}

// This is the peak at the clock that the memory ran at, which may be far below the nominal one.
std::optional<double> dram_peak_gb_per_s(const NcuLaunch& launch) {
  constexpr double precise_enough = 0.01;  // A smaller share is too coarse at two decimals of a percent.
  const auto share = stated_dram_share(launch);
  return share >= precise_enough ? product(dram_bytes_per_second(launch), 1e-9 / *share) : std::nullopt;
}

}  // namespace

DeviceAttributes gpu_of(const std::vector<const NcuLaunch*>& launches) {
  // Sampled figures, such as clocks, are unreliable for short kernels.
  const auto median = [&](const auto& figure) {
    std::vector<double> values;
    for (const NcuLaunch* launch : launches) {
      if (const std::optional<double> value = figure(*launch); value > 0.0) values.push_back(*value);
    }
    return values.empty() ? std::nullopt : std::optional(quantile(values, 0.5));
  };
  const auto attribute = [&](std::string_view name) {
    const std::string metric = concat("device__attribute_", name);
    return median([&](const NcuLaunch& launch) { return launch.get(metric); });
  };
  return {
      .display_name = launches.front()->device_name,
      .capability = stated_capability(*launches.front()),
      .sm_count = whole<int>(median(sm_count_of)).value_or(0),
      .sm_clock_mhz = either(product(attribute("clock_rate"), 1e-3), product(median(sm_clock_hz), 1e-6)).value_or(0),
      .memory_clock_mhz = product(attribute("memory_clock_rate"), 1e-3),
      .memory_bus_bits = whole<int>(attribute("global_memory_bus_width")),
      .l2_bytes = whole<std::int64_t>(attribute("l2_cache_size")),
      .memory_bytes = whole<std::int64_t>(attribute("total_memory")),
      .integrated = attribute("integrated").has_value(),
      .dram_peak_gb_per_s = median(dram_peak_gb_per_s),
      .running_memory_clock_mhz = product(median(memory_clock_hz), 1e-6)};
}

int implied_capability(const DeviceAttributes& gpu, const NcuLaunch& launch) {
  constexpr double same = 0.05;
  const auto most_blocks = launch.get("launch__occupancy_limit_blocks");
  const auto most_warps = quotient(launch.get("sm__maximum_warps_avg_per_active_cycle"),
                                   product(launch.get("sm__maximum_warps_per_active_cycle_pct"), 0.01));
  if (gpu.sm_count == 0 || !gpu.running_memory_clock_mhz) return 0;
  const auto agree = [](std::optional<double> stated, std::optional<double> published) {
    return std::abs(quotient(stated, published).value_or(1) - 1) < same;
  };
  std::set<int> by_limits, by_clock_too;
  for (const Product* product : products_like(gpu)) {
    const DeviceProfile& profile = product->profile;
    if (!agree(most_blocks, profile.limits().blocks_per_sm) || !agree(most_warps, profile.limits().warps_per_sm))
      continue;
    by_limits.insert(compute_capability(profile.arch));
    if (agree(gpu.running_memory_clock_mhz, profile.memory_clock_mhz))
      by_clock_too.insert(compute_capability(profile.arch));
  }
  // The clock reads low in a short launch.
  const std::set<int>& fitting = by_clock_too.empty() && most_blocks ? by_limits : by_clock_too;
  return fitting.size() == 1 ? *fitting.begin() : 0;
}

}  // namespace warpbound
