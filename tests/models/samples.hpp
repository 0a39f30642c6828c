#pragma once

#include <algorithm>

#include "models/assessment.hpp"
#include "models/queueing/estimate.hpp"
#include "models/summaries/assess_all.hpp"

// A GPU with round figures and launches on it, so that no test depends on a calibration.
namespace warpbound::sample {

constexpr int kSms = 100;
constexpr std::int64_t kWave = std::int64_t{8} * kSms;  // of blocks of 256 threads
constexpr double kTimeUs = 1000;
constexpr double kFullDramBytes = 3e9;  // what DRAM can move in that time
constexpr double kCycles = 2e6;
constexpr double kWarps = 100 * kWave * 8;
constexpr double kWarpCycles = kCycles * kSms * 64;

inline const DeviceProfile& gpu() {
  static const DeviceProfile profile{.name = "round",
                                     .display_name = "Round GPU",
                                     .source = ProfileSource::measured,
                                     .arch = "sm_90",
                                     .sm_count = kSms,
                                     .sm_clock_mhz = 2000,
                                     .dram = {.peak_gb_per_s = 3200,
                                              .read_gb_per_s = 3000,
                                              .write_gb_per_s = 2800,
                                              .copy_gb_per_s = 2900,
                                              .latency_cycles = 600},
                                     .l2 = {.bytes = 50 * kMiB, .read_gb_per_s = 6000, .latency_cycles = 250},
                                     .block_starts_per_us = 1600};
  return profile;
}

// As a compiler reports it.
inline Observation built(const std::string& name = "k", int registers = 32) {
  return {Naming{.name = name, .demangled = name},
          Configuration{
              .arch = "sm_90",
              .resources = {.registers = registers, .static_shared_bytes = 0, .stack_bytes = 0, .spill_store_bytes = 0},
              .launch = {.block = Dim3{256, 1, 1}}}};
}

inline Observation launched(std::int64_t blocks = 100 * kWave) {
  Observation launch = built();
  launch.launch.grid = Dim3{blocks, 1, 1};
  return launch;
}

// Only reads, as its author describes it.
inline Observation described(double bytes_in_flight) {
  Observation launch = launched();
  launch.declared = {.bytes = kFullDramBytes, .written_bytes = 0, .flops = 0, .bytes_in_flight = bytes_in_flight};
  return launch;
}

// Every unit has room, and warps spend nine tenths of their time in `stall`.
inline Observation stalled_on(Counter stall) {
  using enum Counter;
  Observation launch = launched();
  launch.time_us = kTimeUs;
  Counters& counters = launch.counters;
  for (const Counter busy : {l2_tag_busy, l1_data_busy, issue_busy, alu_busy, fma_busy}) counters[busy] = 0.1;
  counters[fp64_busy] = counters[special_busy] = 0;
  counters[duration_us] = kTimeUs;
  counters[cycles] = kCycles;
  counters[active_cycles] = kCycles * kSms;
  counters[warp_cycles] = kWarpCycles;
  counters[instructions] = 100 * kWarps;
  counters[thread_instructions] = 100 * kWarps * kWarpSize;
  counters[loads] = counters[global_load_requests] = 8 * kWarps;
  counters[load_cycles] = 8 * kWarps * 650;
  counters[global_load_sectors] = 32 * kWarps;
  counters[global_load_bytes_per_sector] = kSectorBytes;
  counters[dram_bytes_read] = counters[l2_bytes_read] = 32 * kWarps * kSectorBytes;
  counters[stall_memory] = 0;
  counters[stall_dependency] = 0.09 * kWarpCycles;
  counters[stall] = counters.or_zero(stall) + 0.9 * kWarpCycles;
  return launch;
}

inline Observation waiting_at_barriers() {
  Observation launch = stalled_on(Counter::stall_barrier);
  launch.counters[Counter::stall_barrier] = 0.48 * kWarpCycles;
  launch.counters[Counter::stall_dependency] = 0.31 * kWarpCycles;
  launch.counters[Counter::stall_memory] = 0.2 * kWarpCycles;
  return launch;
}

// Warps queue for the unit whose share `busy` counts.
inline Observation saturating(Counter busy) {
  Observation launch = stalled_on(Counter::stall_pipe_full);
  launch.counters[busy] = 0.96;
  return launch;
}

// Saturates DRAM with coalesced loads: there is nothing to mend.
inline Observation healthy() {
  using enum Counter;
  Observation launch = stalled_on(stall_global_queue);
  Counters& counters = launch.counters;
  counters[dram_bytes_read] = counters[l2_bytes_read] = 0.97 * kFullDramBytes;
  counters[global_load_sectors] = 0.97 * kFullDramBytes / kSectorBytes;
  counters[global_load_requests] = *counters[global_load_sectors] / 4;
  return launch;
}

inline Observation adding_to_one_address(double atomics_per_warp) {
  using enum Counter;
  Observation launch = stalled_on(stall_drain);
  launch.counters[hottest_l2_atomic_busy] = 0.33;
  launch.counters[l2_atomic_busy] = 0.004;
  launch.counters[reduction_sectors] = atomics_per_warp * kWarps;
  return launch;
}

// So many blocks that starting them takes the whole time.
inline Observation short_blocks(std::int64_t threads) {
  Observation launch = launched(1'600'000);
  launch.launch.block = Dim3{threads, 1, 1};
  launch.time_us = kTimeUs;
  return launch;
}

inline Assessment assessed(const Observation& launch, const DeviceProfile& device = gpu()) {
  return assess(launch, &device);
}

// Refers to both arguments.
inline Workload workload_of(const Observation& launch, const DeviceProfile& device = gpu()) {
  const BlockNeeds needs = *block_needs(launch, device.limits());
  return {launch,
          device,
          ceilings_of(device),
          needs,
          volume(*launch.launch.grid),
          residency(device.limits(), needs).blocks};
}

inline Report unassessed_report(const std::vector<Observation>& launches) {
  Report report{.devices = {gpu()}, .runs = {{.command = "analyze"}}};
  for (const Observation& launch : launches) report.add(launch, 0);
  return report;
}

inline Report report_of(const std::vector<Observation>& launches) {
  Report report = unassessed_report(launches);
  assess_all(report, {});
  return report;
}

inline std::optional<Finding> finding_in(const Assessment& assessment, FindingId id) {
  const auto found = std::ranges::find(assessment.findings, id, &Finding::id);
  return found == assessment.findings.end() ? std::nullopt : std::optional(*found);
}

}  // namespace warpbound::sample
