#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/data/assessment.hpp"

namespace warpbound {

WARPBOUND_NAMED_ENUM(CopyDirection, to_device, to_host, on_device)

//   plain      from or to pageable memory, within the GPU, or of memory whose kind was not recorded
//   pinned     from or to pinned memory
//   managed    a copy that the program made of managed memory
//   prefetch   pages of managed memory that the program asked to have moved
//   migration  those that the driver moved, as after a page fault
WARPBOUND_NAMED_ENUM(CopyKind, plain, pinned, managed, prefetch, migration)

// This extra metric is the time for which page faults or migrations of managed memory overlapped a kernel's launches.
constexpr std::string_view kMigrationTime = "migration_us";

// All of a program's copies of one kind.
struct Transfers {
  CopyDirection direction = CopyDirection::to_device;
  bool pageable = false;
  std::int64_t count = 0;
  double bytes = 0;
  double time_us = 0;
  double overlapped_us = 0;  // The part of the time during which a kernel ran on the same GPU.
  CopyKind kind = CopyKind::plain;
};

// A smaller gain is lost in the noise of a program's time.
constexpr double kLeastProgramSpeedup = 1.03;

// What profiling cost a process, as far as the profiler can see it.
struct Overhead {
  double run_us = 0;   // From the first launch to the end of the process.
  double held_us = 0;  // The part of that for which the profiler blocked the process or slowed its launches.
  double exit_us = 0;  // The time that it then took to finish the report.
  // What a program with a step lost in all, and how many times longer its loop took than it does by itself.
  std::optional<double> added_us;
  std::optional<double> loop_slowdown;
};

// The GPU time of one line of the user's Python in one module: in a step, or in all where the program has none.
struct ProgramLine {
  std::string file;
  int line = 0;
  std::optional<std::string> source;
  std::optional<std::string> module;
  double total_us = 0;  // This is of the whole run.
  std::optional<double> step_us;
  std::optional<double> backward_share;
  std::optional<double> floor_us;      // of a step, or else of the run
  Verdict verdict = Verdict::unknown;  // that of most of its kernel time

  [[nodiscard]] double ranked_us() const { return step_us.value_or(total_us); }
};

// What an idle GPU was waiting for.
//   eager_launch     the host, to launch a kernel by itself
//   warm_up          the same, before the first graph of a program that then mostly replays graphs
//   graph_launch     the host, to launch a graph
//   graph_node       the next node of a graph
//   tiny_graph_node  the same, where that node or the one before it is tiny
//   copy             the host, to start a copy
//   long_wait        anything for longer than launching takes, such as start-up or the loading of data
WARPBOUND_NAMED_ENUM(GapKind, eager_launch, warm_up, graph_launch, graph_node, tiny_graph_node, copy, long_wait)

// Python takes 5 to 300 us from one launch to the next. A host that takes longer than this is doing something else.
constexpr double kLongestLaunchGapUs = 1000;

struct Gaps {
  std::int64_t count = 0;
  double time_us = 0;
};

using GapsByKind = EnumMap<GapKind, Gaps>;

// Adds up the gaps that recur in every step of a program. Warm-up and long waits may happen only once.
constexpr double launch_gaps_us(const GapsByKind& gaps) {
  double time_us = 0;
  for (const GapKind kind : all_of<GapKind>())
    time_us += kind == GapKind::warm_up || kind == GapKind::long_wait ? 0 : gaps[kind].time_us;
  return time_us;
}

// Where one profiled process's GPU time went.
struct ProgramSummary {
  std::optional<int> process;
  bool complete = true;  // False if the process ended before all its records were written.
  std::int64_t launch_count = 0;
  double kernel_time_us = 0;
  std::optional<double> span_us;       // From the first GPU work to the last, summed over GPUs.
  std::optional<double> idle_time_us;  // The part of the span with no kernel or copy running.
  std::int64_t tiny_launch_count = 0;
  std::vector<Transfers> transfers;
  EnumMap<Verdict, double> time_shares;  // Each verdict's share of the kernel time.
  double counted_share = 0;              // The share of the kernel time whose verdicts rest on counters.
  std::vector<Finding> findings;         // Their speed-ups are of a step, or else of all the GPU's time.
  std::vector<Scope> scopes;             // Summed over all kernels, and sorted by time, the most first.
  std::optional<Overhead> overhead;
  std::optional<GapsByKind> gaps;           // These add up to the idle time.
  std::optional<std::string> simulated_on;  // The GPU that was stood in for. All times are then predictions.
  std::optional<Step> step;
  std::vector<ProgramLine> lines;  // Sorted by time, the most first.
};

}  // namespace warpbound
