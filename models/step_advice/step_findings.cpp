#include "models/step_advice/step_findings.hpp"

#include <algorithm>

#include "models/base/strings.hpp"
#include "models/kernels/kernel_identity.hpp"
#include "models/program/callers.hpp"
#include "models/step_advice/cure.hpp"

namespace warpbound {
namespace {

// Adds up each kind of change over the kernels of one name. Nobody can make those of a framework's kernels.
void add_kernel_findings(const StepView& view, const ChangedStep& unchanged, std::vector<Finding>& findings) {
  struct Sum {
    const Finding* cause;
    ChangedStep step;
    Operations operations;
  };
  std::map<std::pair<std::string, FindingId>, Sum> sums;
  std::map<const KernelReport*, std::string> labels;
  for (int index = 0; index < view.size(); ++index) {
    for (std::size_t place = 0; place < view[index].work.size(); ++place) {
      const KernelReport* kernel = view.kernel_of(view[index].work[place]);
      if (kernel == nullptr || is_from_framework(kernel->observation)) continue;
      if (!labels.contains(kernel)) labels[kernel] = kernel_label(kernel->observation);
      for (const Finding& finding : kernel->assessment.findings) {
        if (!(finding.speedup > 1.0)) continue;
        auto entry = sums.find({labels[kernel], finding.id});
        if (entry == sums.end())
          entry = sums.emplace(std::pair(labels[kernel], finding.id), Sum{&finding, unchanged}).first;
        entry->second.step.turns_of(index)[place].gpu_us /= finding.speedup.value_or(1);
        entry->second.operations.push_back(index);
      }
    }
  }
  for (const auto& [key, sum] : sums) {
    Finding& finding = findings.emplace_back(*sum.cause);
    finding.message = concat(key.first, ": ", finding.message);
    finding.speedup = sum.step.speedup();
    finding.kernel = key.first;
    locate(finding, costliest_caller(view, sum.operations));
  }
}

}  // namespace

void locate(Finding& finding, const Caller* caller) {
  if (caller == nullptr || finding.location) return;
  finding.blamed = {caller->file, caller->line, caller->source};
  finding.location = concat(caller->file, ":", caller->line);
}

std::vector<Finding> step_findings(const StepView& view) {
  std::vector<StepWork> work;
  for (const StepOperation& operation : view.step.operations)
    work.insert(work.end(), operation.work.begin(), operation.work.end());
  const StepModel model(work, view.step.time_us - view.stalls_us());
  const ChangedStep unchanged(view, model);
  std::vector<Cure> cures;
  Operations taken;
  const CureContext context{view, unchanged, cures, taken};
  if (view.device != nullptr) {
    for (const auto add : {cure_attention, cure_products, cure_slow_operators, cure_optimizer, cure_loops,
                           cure_appending, cure_chains, cure_convolution_layout})
      add(context);
  }
  for (const auto add : {cure_transfers, cure_waits, cure_launches}) add(context);

  std::vector<Finding> findings;
  for (const Cure& cure : cures) {
    findings.push_back({.id = cure.id,
                        .message = cure.message,
                        .speedup = cure.step.speedup(),
                        .changes_results = cure.changes_results});
    locate(findings.back(), costliest_caller(view, cure.blamed));
  }
  add_kernel_findings(view, unchanged, findings);
  std::erase_if(findings, [](const Finding& finding) { return !(finding.speedup >= kLeastProgramSpeedup); });
  std::ranges::stable_sort(findings, std::greater(), &Finding::speedup);
  return findings;
}

}  // namespace warpbound
