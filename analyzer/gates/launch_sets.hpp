#pragma once

#include <set>
#include <string>
#include <vector>

#include "analyzer/gates/rules.hpp"

// A recording has a row for each of a kernel's launch shapes and classes of time. Launches move between those rows, so
// a row's own time can stay the same while the kernel becomes slower. Such rows are compared together.
namespace warpbound {

// Returns true if the time is that of launches that a program made, rather than of one that a user described.
bool is_recorded(const Observation& observation);

// Returns the total time of all launches of a recorded row.
double total_time_us_of(const KernelReport& row);

struct LaunchSet {
  std::vector<int> rows;  // indices into the input's kernels; the one that gained most time is first
  double time_us = 0;     // the total of all their launches
  // What the baseline's launches would take in the input's run. The two differ where it is not known whether the run
  // is of another length or the kernel is launched more or less often.
  double least_expected_us = 0;
  double most_expected_us = 0;
  double noise_us = 0;
  double spread_us = 0;   // what the noise would be without its cap
  bool is_guess = false;  // It is true if the two sides may be different work.
  std::string summary;    // "6 ms in 20 launches, against 3.80 ms in 20"
};

struct LaunchSets {
  std::vector<LaunchSet> sets;
  // These hold rows of both the baseline and the input.
  std::set<const KernelReport*> in_a_set;
  std::set<const KernelReport*> of_a_kept_shape;  // These count as neither added nor removed, even without a partner.
  std::set<const KernelReport*> untimed;          // The time of each of these cannot be compared with its partner's.
};

// Applies `max_slowdown`, after `excused_us` have been taken off the time.
Judgement judge_launch_set(const LaunchSet& set, double limit, double excused_us);

// `partners` is what pair_kernels() gives.
LaunchSets launch_sets(const Report& baseline, const Report& report, const std::vector<const KernelReport*>& partners);

}  // namespace warpbound
