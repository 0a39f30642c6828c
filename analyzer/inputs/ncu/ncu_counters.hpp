#pragma once

#include <optional>
#include <string_view>

#include "analyzer/inputs/ncu/ncu_launch.hpp"
#include "models/data/counters.hpp"

// These turn whichever metrics an export holds into the model's counters.
namespace warpbound {

// Says whether any part of the reader uses the metric.
bool is_wanted_metric(std::string_view metric);

// What is known of the GPU, from the file or its profile.
struct GpuFacts {
  std::optional<double> sm_count;
  std::optional<double> warps_per_sm;
  std::optional<double> dram_peak_gb_per_s;
  bool is_integrated = false;  // Nsight Compute then sees nothing of DRAM.
};

Counters counters_of(const NcuLaunch& launch, const GpuFacts& gpu);

std::optional<double> duration_ns(const NcuLaunch& launch);
std::optional<double> sm_clock_hz(const NcuLaunch& launch);
std::optional<double> dram_bytes_per_second(const NcuLaunch& launch);
std::optional<double> stated_dram_share(const NcuLaunch& launch);
std::optional<double> achieved_occupancy(const NcuLaunch& launch, const GpuFacts& gpu);

// Returns the utilization of the busiest of L1, L2 and DRAM, if no counter tells which of them it is.
std::optional<double> unexplained_memory_share(const NcuLaunch& launch, const Counters& counters);

}  // namespace warpbound
