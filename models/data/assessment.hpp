#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "models/data/device_profile.hpp"

namespace warpbound {

struct Waves {
  double count = 0;
  std::int64_t blocks_per_wave = 0;
  std::int64_t tail_blocks = 0;  // The blocks in the last wave, when that is not full.
  double efficiency = 0;         // The share of all the waves' block slots that are filled.
};

struct Occupancy {
  std::optional<int> blocks_per_sm;
  std::optional<int> warps_per_sm;
  std::optional<double> theoretical;
  std::optional<double> achieved;
  std::vector<Resource> limiters;
  BlockLimits limits;
  std::optional<int> assumed_block_size;  // The best block size is assumed where the launch's is not known.
  std::optional<Allocation> allocation;
  std::optional<Waves> waves;
  std::optional<std::int64_t> active_clusters;  // The driver's count, or else an upper bound.
  std::vector<Cliff> cliffs;
  std::vector<int> best_block_sizes;
  std::vector<std::string> problems;  // The reasons why the kernel cannot launch.
  std::vector<std::string> notes;
  std::vector<Curve> curves;
};

struct LittlesLaw {
  std::optional<double> latency_cycles;
  std::optional<double> idle_latency_cycles;
  std::optional<double> bytes_in_flight_per_sm;
  std::optional<double> ideal_bytes_per_sm;
  std::optional<double> bytes_needed_per_sm;
  std::optional<double> warps_needed_per_sm;
  std::optional<double> bytes_needed_per_thread;  // This assumes the present occupancy.
};

WARPBOUND_NAMED_ENUM(Verdict, unknown, bandwidth, compute, latency)

WARPBOUND_NAMED_ENUM(Limiter, dram, l2, l1_shared, fp32, fp16, fp64, integer, special, tensor, issue, block_launch,
                     memory_latency, execution_latency, barrier, small_grid)

WARPBOUND_NAMED_ENUM(Basis, description, timing, simulation, sampling, counters, experiment)

constexpr Basis basis_of(CounterSource source) {
  constexpr auto bases = enum_table<CounterSource, Basis>({{CounterSource::counted, Basis::counters},
                                                           {CounterSource::sampled, Basis::sampling},
                                                           {CounterSource::simulated, Basis::simulation}});
  return bases[source];
}

// Says whether this basis tells how busy each unit was.
constexpr bool has_counters(Basis basis) {
  return basis == Basis::counters || basis == Basis::sampling || basis == Basis::simulation;
}

WARPBOUND_NAMED_ENUM(Confidence, low, medium, high)

constexpr Confidence lesser(Confidence a, Confidence b) {
  constexpr auto ranks = enum_ranks({Confidence::low, Confidence::medium, Confidence::high});
  return ranks[a] < ranks[b] ? a : b;
}

// A limiter has at least this share of the time, and reports show every share of this size.
constexpr double kLeastLimiterShare = 0.05;

struct Bottleneck {
  Verdict verdict = Verdict::unknown;
  std::optional<Limiter> limiter;
  Basis basis = Basis::description;
  std::optional<Confidence> confidence;
  std::vector<std::string> evidence;
  // Each limiter's share of the kernel's time, keyed by the limiter's name.
  std::optional<std::map<std::string, double>> shares;

  // Returns 0 where the limiter has no share, or the shares are not known.
  [[nodiscard]] double share_of(Limiter followed) const {
    return shares && shares->contains(name_of(followed)) ? shares->at(name_of(followed)) : 0;
  }
};

// Each unit's throughput as a share of its ceiling. It is unset where it is not known.
using Utilization = EnumMap<Unit, std::optional<double>>;

// `estimated` FLOPs come from the tensor pipe's busy cycles, and assume dense 16-bit operands.
WARPBOUND_NAMED_ENUM(FlopsBasis, counted, declared, estimated)

struct Roofline {
  std::optional<double> dram_gb_per_s;
  std::optional<double> dram_ceiling_gb_per_s;
  std::optional<double> gflop_per_s;
  std::optional<double> ceiling_gflop_per_s;
  std::optional<double> flops_per_byte;
  std::optional<double> ridge_flops_per_byte;
  std::optional<double> share_of_roof;
  std::optional<FlopsBasis> flops_basis;
};

struct WhatIf {
  struct AtOccupancy {
    int blocks_per_sm = 0;
    double time_us = 0;
  };
  struct OnDevice {
    std::string device;
    // Unset where the kernel cannot launch there, or that GPU lacks a unit that it needs.
    std::optional<double> time_us;
    ProfileSource source = ProfileSource::custom;
  };
  struct OnFewerSms {
    int sms = 0;
    double time_us = 0;
  };
  std::vector<AtOccupancy> occupancy;
  std::vector<OnFewerSms> sms;
  std::vector<OnDevice> devices;
  std::optional<std::string> advice;
};

WARPBOUND_NAMED_ENUM(Severity, info, warning, error)

struct SourceLine {
  std::string file;
  int line = 0;
  std::optional<std::string> source;
};

// The ids come in three groups: changes to a kernel, doubts about a benchmark, and changes to a program. `other` stands
// for an unknown id in a report from a later release.
WARPBOUND_NAMED_ENUM(FindingId, other, small_grid, tail_wave, block_launch, block_size, bytes_in_flight, misaligned,
                     uncoalesced, bank_conflicts, local_memory, cache_thrashing, divergence, barriers, fp64, exact_math,
                     atomics, warp_atomics, occupancy, debug_build, above_peak, non_finite_output, untouched_output,
                     output_differs, declared_flops, declared_bytes, fits_in_l2, too_short, throttled, host_transfers,
                     page_faults, tiny_launches, tiny_graph_nodes, reuse, pipeline_depth, work_per_thread,
                     constant_memory, tensor_cores, integer_division, fusion, attention, odd_sizes, needless_copies,
                     unfused_optimizer, python_loop, host_waits, host_work, better_operator)

// The values to try, all together. docs/formats.md defines each.
struct Suggestion {
  std::optional<std::vector<int>> tile;
  std::optional<int> tile_depth;
  std::optional<int> num_warps;
  std::optional<int> num_stages;
  std::optional<int> split;
  std::optional<int> work_factor;
  std::optional<int> block;
  std::optional<std::int64_t> blocks;
  std::optional<int> load_bytes;
  std::optional<int> pad_bytes;
  std::optional<std::int64_t> max_registers;
  std::optional<std::int64_t> max_shared_bytes;

  bool operator==(const Suggestion&) const = default;
};

struct Finding {
  FindingId id = FindingId::other;
  Severity severity = Severity::info;
  std::string message;
  std::optional<double> speedup;
  std::optional<std::string> location;  // This is file:line, from PC sampling or a simulation.
  std::optional<SourceLine> blamed;     // The line that a simulation found to be the cause.
  std::optional<std::string> kernel;    // In a program, the label of the kernels whose gains it adds up.
  bool changes_results = false;         // True if the change alters what the kernel computes.
  std::optional<Suggestion> change;     // Unset where no values are known.
};

using TimeRange = std::array<double, 2>;  // From the shortest to the longest.

// Everything that the models conclude from one Observation. Its sentences are those of models/wording/.
struct Assessment {
  Bottleneck bottleneck;
  std::optional<double> headroom;   // The speed-up if all latency were hidden and the work stayed the same.
  std::optional<double> floor_us;   // The time of the work that no tuning can avoid.
  std::optional<std::string> stop;  // Where little is left to gain, this says why.
  std::vector<Finding> findings;
  std::vector<std::string> disbelieved;  // One sentence for each input figure that cannot be true.
  Occupancy occupancy;
  Utilization utilization;
  Roofline roofline;
  LittlesLaw littles_law;
  std::optional<double> predicted_time_us;
  std::optional<TimeRange> predicted_range_us;  // Only a simulation has one.
  // The predicted time of each of the observation's experiments. It is empty where the model predicts nothing.
  std::vector<std::optional<double>> predicted_experiments_us;
  WhatIf what_if;

  [[nodiscard]] bool has_gain() const {
    return std::ranges::any_of(findings, [](const Finding& finding) { return finding.speedup.has_value(); });
  }
};

}  // namespace warpbound
