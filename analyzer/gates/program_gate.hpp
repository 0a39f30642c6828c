#pragma once

#include <string>
#include <vector>

#include "analyzer/gates/gate.hpp"

// `max_slowdown` for a whole program. A policy names its times among the kernels, as "program:kernel_time",
// "program:idle_time", "program:launch_gaps" and "range:NAME".
namespace warpbound {

// What the policy grants one kernel under `max_slowdown`.
struct KernelAllowance {
  const KernelReport* before = nullptr;
  double limit = 0;
  const Policy::Exemption* exemption = nullptr;
};

// Returns the rules applied, the violations and the notes. `terms` has an entry for each of the report's kernels.
Gate gate_programs(const Report& baseline, const Report& report, const Policy& policy,
                   const std::vector<KernelAllowance>& terms);

bool matches_a_program_part(const std::string& pattern, const Report& report);

}  // namespace warpbound
