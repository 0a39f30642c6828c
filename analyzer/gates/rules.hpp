#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/data/report.hpp"

namespace warpbound {

// What a rule is set to: `verdicts` for the rule of that name, 0 or 1 for a switch, an amount for the others.
struct Limit {
  double amount = 0;
  std::vector<Verdict> verdicts;
};

constexpr bool needs_baseline(Rule rule) {
  return rule == Rule::max_lost_blocks || rule == Rule::max_new_spill_bytes || rule == Rule::max_slowdown;
}

// These are on unless a policy turns them off.
constexpr bool is_switch(Rule rule) { return rule == Rule::launchable || rule == Rule::optimized; }

// One rule's answer for one kernel.
struct Judgement {
  // A figure is lost if the baseline has it and the input does not, or if the input's cannot be trusted or compared.
  enum class Kind { kept, broken, lacks_figure, lost_figure };
  Kind kind = Kind::kept;
  std::string message;
};

// `before` is the kernel in the baseline; it must be given for the rules that need one.
Judgement apply_rule(Rule rule, const Limit& limit, const KernelReport& kernel, const KernelReport* before);

// Returns the judgement of `max_slowdown` if the two times cannot be compared.
std::optional<Judgement> incomparable_times(const KernelReport& old_kernel, const KernelReport& new_kernel);

// Applies `max_new_spill_bytes` to a kernel that replaces none. It may spill as much as `sibling`, which is another
// instance of its template in the baseline.
Judgement spills_of_newcomer(const Limit& limit, const KernelReport& kernel, const KernelReport* sibling);

}  // namespace warpbound
