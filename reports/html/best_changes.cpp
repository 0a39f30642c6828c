#include "reports/html/best_changes.hpp"

#include <algorithm>

#include "models/kernels/kernel_identity.hpp"

namespace warpbound {
namespace {

const Finding* best_finding(const KernelReport& kernel) {
  const std::vector<Finding>& findings = kernel.assessment.findings;
  const auto best = std::max_element(findings.begin(), findings.end(),
                                     [](const Finding& a, const Finding& b) { return a.speedup < b.speedup; });
  return best != findings.end() && best->speedup > 1.0 ? &*best : nullptr;
}

double saving_us(const KernelReport& kernel, const Finding& finding) {
  const Observation& observation = kernel.observation;
  const double one_launch_us = observation.time_us.value_or(kernel.assessment.predicted_time_us.value_or(0));
  return observation.timing.total_us.value_or(one_launch_us) * (1 - 1 / finding.speedup.value_or(1));
}

std::optional<double> best_saving_us_of(const KernelReport& kernel) {
  const Finding* best = best_finding(kernel);
  return best != nullptr ? std::optional(saving_us(kernel, *best)) : std::nullopt;
}

// A program's finding adds up the kernels of one name.
WorthwhileChange traced_to_its_kernel(const Finding& of_program, const std::vector<const KernelReport*>& kernels) {
  WorthwhileChange change{of_program.speedup, of_program.message};
  double most_us = 0;
  int helped = 0;
  for (const KernelReport* kernel : kernels) {
    for (const Finding& finding : kernel->assessment.findings) {
      if (finding.id != of_program.id || !finding.speedup || of_program.kernel != kernel_label(kernel->observation))
        continue;
      ++helped;
      if (saving_us(*kernel, finding) <= most_us) continue;
      most_us = saving_us(*kernel, finding);
      change = {of_program.speedup, finding.message, kernel, finding.speedup};
    }
  }
  change.namesakes = std::max(0, helped - 1);
  change.line = of_program.blamed;
  return change;
}

}  // namespace

std::optional<double> best_speedup_of(const KernelReport& kernel) {
  const Finding* best = best_finding(kernel);
  return best != nullptr ? best->speedup : std::nullopt;
}

std::vector<WorthwhileChange> changes_to_program(const ProgramSummary& program,
                                                 const std::vector<const KernelReport*>& kernels) {
  std::vector<WorthwhileChange> changes;
  changes.reserve(program.findings.size());
  for (const Finding& finding : program.findings) changes.push_back(traced_to_its_kernel(finding, kernels));
  std::stable_sort(changes.begin(), changes.end(), [](const auto& a, const auto& b) { return a.speedup > b.speedup; });
  return changes;
}

std::optional<WorthwhileChange> change_that_saves_most(const std::vector<const KernelReport*>& kernels) {
  const auto most = std::max_element(kernels.begin(), kernels.end(), [](const auto* a, const auto* b) {
    return best_saving_us_of(*a) < best_saving_us_of(*b);
  });
  const Finding* best = most != kernels.end() ? best_finding(**most) : nullptr;
  if (best == nullptr) return std::nullopt;
  return WorthwhileChange{best->speedup, best->message, *most, best->speedup};
}

}  // namespace warpbound
