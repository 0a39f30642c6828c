#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/data/assessment.hpp"

namespace warpbound {

WARPBOUND_NAMED_ENUM(CopyDirection, to_device, to_host, on_device)

// All of a program's copies of one kind.
struct Transfers {
  CopyDirection direction = CopyDirection::to_device;
  bool pageable = false;
  std::int64_t count = 0;
  double bytes = 0;
  double time_us = 0;
  double overlapped_us = 0;  // while a kernel ran on the same GPU
};

// What profiling cost a process, as far as the profiler can see it.
struct Overhead {
  double run_us = 0;   // from its first launch to its end
  double held_us = 0;  // of that, for which the profiler kept it waiting or slowed its launches
  double exit_us = 0;  // afterwards, to finish the report
};

// Where one profiled process's GPU time went.
struct ProgramSummary {
  std::optional<int> process;
  bool complete = true;  // false if the process ended before all its records were written
  std::int64_t launch_count = 0;
  double kernel_time_us = 0;
  std::optional<double> span_us;       // from the first GPU work to the last, summed over GPUs
  std::optional<double> idle_time_us;  // within the span, with no kernel or copy running
  std::int64_t tiny_launch_count = 0;
  std::vector<Transfers> transfers;
  EnumMap<Verdict, double> time_shares;  // of the kernel time
  double counted_share = 0;              // of the kernel time, with a verdict from counters
  std::vector<Finding> findings;         // their speed-ups are of the whole program's GPU time
  std::vector<Scope> scopes;             // of all kernels, most time first
  std::optional<Overhead> overhead;
};

}  // namespace warpbound
