#include "analyzer/api/workflows/check.hpp"

#include "models/base/demangle.hpp"
#include "models/kernels/kernel_identity.hpp"

namespace warpbound {
namespace {

// For "void ns::scale<float>(float*)": scale, scale<float>, ns::scale, ns::scale<float>, the whole spellings,
// and those that a gate prints.
std::vector<std::string> spellings_of(const KernelReport& kernel) {
  const std::string whole = stable_name(kernel.observation);
  const std::string name = function_name(whole);
  const std::string head(without_template_arguments(name));
  return {std::string(without_namespaces(head)),
          std::string(without_namespaces(name)),
          head,
          name,
          whole,
          kernel.observation.name,
          kernel.key,
          kernel_label(kernel.observation),
          distinct_label(kernel)};
}

}  // namespace

void check(Outcome& outcome, const Policy& policy, const Report* baseline) {
  apply_policy(outcome.report, policy, baseline, spellings_of);
  if (outcome.failure && outcome.failure->failure() == Failure::rejected && !outcome.report.gate->passed)
    outcome.failure.reset();
  if (!outcome.failure) return;
  Gate& gate = *outcome.report.gate;
  gate.passed = false;
  gate.violations.insert(gate.violations.begin(),
                         {.ruling = Ruling::undecided, .message = outcome.failure->what(), .unread = true});
}

}  // namespace warpbound
