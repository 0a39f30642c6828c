#include "analyzer/inputs/ncu/ncu_observation.hpp"

#include <algorithm>

#include "analyzer/inputs/ncu/ncu_counters.hpp"
#include "analyzer/inputs/ncu/ncu_shape.hpp"
#include "models/base/demangle.hpp"
#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"
#include "models/data/chip_traits.hpp"

namespace warpbound {
namespace {

using enum Counter;

// Scaled units round 32,768 bytes to 32.77 Kbyte.
std::optional<std::int64_t> nearest_carveout(std::optional<double> bytes, const Architecture* arch) {
  if (!bytes || arch == nullptr || arch->carveouts_kib.empty()) return whole<std::int64_t>(bytes);
  return carveout_holding(*arch, *whole<std::int64_t>(*bytes * 0.99));
}

std::optional<std::string> collection_advice(const Counters& counters) {
  std::vector<std::string> missing;
  // Only the raw page holds all the figures behind the sections' charts.
  if (!counters.has(stall_memory) || !counters.has(fma_busy) || !counters.has(l2_tag_busy))
    missing.emplace_back("--set full --page raw");
  if (!counters.has(load_cycles)) {
    missing.emplace_back(
        "--metrics sm__inst_pending_pipe_lsu_mem_lg_cmd_read.sum,sm__inst_executed_pipe_lsu_mem_lg_cmd_read.sum");
  }
  return missing.empty() ? std::nullopt : std::optional("For a surer verdict, collect with: ncu " + join(missing, " "));
}

LaunchShape shape_of(const NcuLaunch& launch, const Architecture* arch) {
  const auto cluster = whole<std::int64_t>(launch.get("launch__cluster_size"));
  return {.grid = grid_of(launch),
          .block = block_of(launch),
          .dynamic_shared_bytes = whole<std::int64_t>(launch.get("launch__shared_mem_per_block_dynamic")),
          .carveout_bytes = nearest_carveout(launch.get("launch__shared_mem_config_size"), arch),
          .cluster = cluster > 0 ? std::optional(Dim3{*cluster, 1, 1}) : std::nullopt};
}

ReportedResidency residency_of(const NcuLaunch& launch, const GpuFacts& gpu) {
  ReportedResidency reported{.limits = limits_of(launch), .achieved_occupancy = achieved_occupancy(launch, gpu)};
  if (launch.get("launch__cluster_size") > 0.0)
    reported.active_clusters = whole<int>(launch.get("launch__cluster_max_active"));
  if (!reported.limits[Resource::registers] || !reported.limits[Resource::shared_memory]) {
    const auto stated = stated_blocks_per_sm(launch, gpu.warps_per_sm);
    reported.blocks_per_sm = stated ? stated : other_factor_of_wave(launch, gpu.sm_count);
  }
  return reported;
}

void add_notes(const NcuLaunch& launch, Observation& observation) {
  if (launch.is_cut_short) observation.unread = "the file is cut short within its table";
  if (observation.timing.launch_count > 1) {
    observation.notes.push_back(concat("Its figures are Nsight Compute's means over ", *observation.timing.launch_count,
                                       " launches, which mislead if the launches differ."));
  }
  constexpr double telling = 0.6;  // Above this share, Nsight Compute itself stops suspecting latency.
  if (const auto share = unexplained_memory_share(launch, observation.counters); share > telling) {
    observation.notes.push_back(concat("One of L1, L2 and DRAM ran at ", percent_text(*share),
                                       " of its peak; --section SpeedOfLight tells which."));
  }
  if (const auto advice = collection_advice(observation.counters)) observation.notes.push_back(*advice);
}

}  // namespace

Observation observation_of(const NcuLaunch& launch, const DeviceAttributes& gpu, const DeviceProfile* profile) {
  const std::string name = launch.kernel.empty() ? "unnamed" : launch.kernel;
  Observation observation{Naming{.name = name, .demangled = demangle(name)}};
  if (gpu.capability != 0) {
    observation.arch = concat("sm_", gpu.capability);
  } else if (profile != nullptr) {
    observation.arch = profile->arch;
  }
  const Architecture* arch = profile != nullptr ? &profile->limits() : find_architecture(observation.arch.value_or(""));
  GpuFacts facts;
  facts.is_integrated = gpu.integrated || traits_of(capability_of(observation)).is_integrated;
  if (arch != nullptr) facts.warps_per_sm = arch->warps_per_sm;
  if (profile != nullptr) {
    facts.sm_count = profile->sm_count;
    facts.dram_peak_gb_per_s = profile->dram.peak_gb_per_s;
  }
  if (gpu.sm_count != 0) facts.sm_count = gpu.sm_count;

  observation.counters = counters_of(launch, facts);
  if (observation.counters[duration_us] > 0.0) observation.time_us = observation.counters[duration_us];
  observation.timing.launch_count =
      std::max<std::int64_t>(1, whole<std::int64_t>(count_in(launch.invocations)).value_or(1));
  observation.from_python = launch.process.starts_with("python");
  observation.resources = {
      .registers = whole<int>(launch.get("launch__registers_per_thread")),
      .static_shared_bytes = whole<std::int64_t>(launch.get("launch__shared_mem_per_block_static")),
      .barriers = whole<int>(launch.get("launch__barrier_count")),
      .debug_build = launch.is_debug_build};
  observation.launch = shape_of(launch, arch);
  observation.reported = residency_of(launch, facts);
  add_notes(launch, observation);
  return observation;
}

}  // namespace warpbound
