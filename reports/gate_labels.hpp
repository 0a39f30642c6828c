#pragma once

#include <string>

#include "models/data/report.hpp"
#include "models/kernels/kernel_identity.hpp"

// How every format words a gate and a comparison.
namespace warpbound {

std::string subject_label(const Report& report, const Violation& violation);
std::string subject_label(const Report& report, const Change& change);
std::string subject_label(const Report& report, const ProgramPart& part);  // idle time (rank 1)

// The rule's name, or "policy" for a fault of the policy or the input as a whole.
std::string rule_label(const Violation& violation);

// The message, and an exemption's reason.
std::string violation_label(const Violation& violation);

// "Gate failed: 6 rules on 12 kernels; 3 violations (1 failed, 2 exempt) in 2 kernels"
std::string gate_headline(const Report& report);
std::string comparison_headline(const Comparison& changes);  // 1 worse, 2 added, 26 unchanged

}  // namespace warpbound
