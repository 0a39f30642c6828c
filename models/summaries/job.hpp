#pragma once

#include <optional>
#include <string>
#include <vector>

namespace warpbound {

// How a time differs between ranks. Runs are indices into the full report's.
struct Spread {
  double least_us = 0;
  double median_us = 0;  // Of two middle times this is the lower, so that it is always a real rank's.
  double most_us = 0;
  int least_run = 0;
  int most_run = 0;
};

struct RankTimes {
  int run = 0;
  std::optional<int> rank;
  std::optional<std::string> host;
  std::optional<int> process;
  double kernel_time_us = 0;
  double collective_us = 0;  // The part of that in kernels that wait for the other ranks.
  std::optional<double> idle_time_us;
  bool complete = true;

  // Ranks wait for a slow one inside their collectives, so only the time outside those shows which is slow.
  [[nodiscard]] double own_work_us() const { return kernel_time_us - collective_us; }
};

// A rank whose own work takes far longer than the median rank's.
struct Straggler {
  int run = 0;
  double excess_us = 0;
  std::optional<int> kernel;  // The joined report's kernel that adds most to the excess, if it adds much.
  double kernel_excess_us = 0;
};

// One kernel's figures across the ranks that launch it.
struct KernelAcrossRanks {
  int kernel = 0;            // An index into the joined report's kernels.
  std::vector<int> members;  // Indices into the full report's kernels, one for each rank.
  int typical_run = 0;       // The run whose record the joined report holds.
  Spread total;              // The spread of the ranks' total times in this kernel.
  int other_verdicts = 0;    // How many ranks have a known verdict that differs.
};

// The processes of one program, taken together.
struct ParallelJob {
  int run = 0;  // The run that stands for all ranks in the joined report.
  std::vector<RankTimes> ranks;
  Spread kernel_time;
  Spread own_work;
  std::optional<Spread> collectives;
  std::optional<Spread> idle_time;
  std::vector<Straggler> stragglers;       // The slowest comes first.
  std::vector<KernelAcrossRanks> kernels;  // The one with the most time comes first.
  // True if ranks, collectives or a common timeline show that the processes worked together. Otherwise none of them is
  // called a straggler.
  bool is_one_job = true;
  bool advises_on_step = false;  // The joined run's findings are those of one process's step.

  // `full_run` must be one of the job's.
  [[nodiscard]] const RankTimes& rank_of(int full_run) const;
};

struct TimeInRun {
  double time_us = 0;
  int run = 0;

  auto operator<=>(const TimeInRun&) const = default;  // NOLINT(modernize-use-nullptr): clang-tidy 14 misreads it
};

// `times` must not be empty.
Spread spread_of(std::vector<TimeInRun> times);

// Returns the runs whose times stand out above the others', the longest first.
std::vector<TimeInRun> outliers_of(std::vector<TimeInRun> times);

}  // namespace warpbound
