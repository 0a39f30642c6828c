#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "analyzer/gates/launch_sets.hpp"
#include "analyzer/gates/rules.hpp"

namespace warpbound {

// Says what each kernel of the input is compared with: its partner in the baseline, a kernel that it may have replaced,
// or nothing.
class BaselineMatch {
 public:
  BaselineMatch(const Report& baseline, const Report& report);

  [[nodiscard]] const Report& baseline() const { return baseline_; }
  [[nodiscard]] const std::vector<const KernelReport*>& partners() const { return partners_; }
  [[nodiscard]] const std::vector<LaunchSet>& launch_sets() const { return sets_.sets; }
  // Returns the partner, or else the kernel that it may have replaced, or null for a new kernel.
  [[nodiscard]] const KernelReport* predecessor(int kernel) const;
  // Returns true if the baseline has this kernel, or another instance of its template in its place, for its
  // architecture.
  [[nodiscard]] bool is_known(int kernel) const;
  // Returns the baseline's kernels that the input still has, or has replaced.
  [[nodiscard]] std::set<const KernelReport*> succeeded() const;
  // Counts the kernels whose figures are compared with nothing.
  [[nodiscard]] std::int64_t newcomers() const;

  // Applies a rule that needs a baseline. Returns nothing if the rule does not apply.
  [[nodiscard]] std::optional<Judgement> judge(Rule rule, const Limit& limit, int kernel) const;
  // Returns why the figures of the two sides are not those of the same code.
  [[nodiscard]] std::optional<std::string> lost_link(int kernel) const;

 private:
  [[nodiscard]] std::optional<Judgement> against(const KernelReport& before, Rule rule, const Limit& limit,
                                                 const KernelReport& kernel) const;

  const Report& baseline_;
  const Report& report_;
  std::vector<const KernelReport*> partners_;
  std::vector<const KernelReport*> guesses_;
  LaunchSets sets_;
  // For each architecture and template, this is the baseline's instance with the largest stack.
  std::map<int, std::map<std::string, const KernelReport*>> siblings_;
};

}  // namespace warpbound
