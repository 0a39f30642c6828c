#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/data/report.hpp"

// The times of a whole program in two reports.
namespace warpbound {

// Indices of runs that have a program. One of them is unset where the other has no partner.
struct RunPair {
  std::optional<int> before;
  std::optional<int> after;
};

// Pairs the runs by rank, or else in order.
std::vector<RunPair> pair_runs(const Report& baseline, const Report& report);

// One time in two runs. It has grown by more than a limit where `growth_us > limit * whole_us + noise_us`.
struct TimePair {
  ProgramPart part;
  std::optional<double> before_us;
  std::optional<double> after_us;
  double growth_us = 0;  // This counts only as far as it lengthened the run. A gain is negative.
  double whole_us = 0;   // A limit is a share of this.
  double noise_us = 0;
  std::string summary;
  double spread_us = 0;  // what the noise would be without its cap; a growth within this is undecided
};

// Pairs the kernel time, the idle time, and each range that is large enough to tell. Both runs must be set.
std::vector<TimePair> pair_times(const Report& baseline, const Report& report, const RunPair& runs);

// Returns how much of a kernel's time lies in a program's kernel time or in a range. For other parts it is 0.
double time_in(const KernelReport& kernel, const ProgramPart& part);

// Returns the times that moved by more than their noise.
std::vector<ProgramChange> compare_programs(const Report& baseline, const Report& report);

}  // namespace warpbound
