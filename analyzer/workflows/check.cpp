#include "analyzer/workflows/check.hpp"

#include "analyzer/inputs/policy_file.hpp"
#include "models/kernel_identity.hpp"
#include "support/demangle.hpp"
#include "support/json_file.hpp"

namespace warpbound {
namespace {

// For "void ns::scale<float>(float*)": scale, scale<float>, ns::scale, ns::scale<float>, and the whole spellings.
std::vector<std::string> spellings_of(const KernelReport& kernel) {
  const std::string whole = stable_name(kernel.observation);
  const std::string name = function_name(whole);
  const std::string head = name.substr(0, name.find('<'));
  const std::size_t unqualified = head.rfind(':') + 1;
  return {head.substr(unqualified), name.substr(unqualified), head, name, whole, kernel.observation.name, kernel.key};
}

}  // namespace

Policy load_policy(const std::filesystem::path& path) { return read_json_file(path, read_policy); }

void check(Outcome& outcome, const Policy& policy, const Report* baseline) {
  apply_policy(outcome.report, policy, baseline, spellings_of);
  if (outcome.failure && outcome.failure->failure() == Failure::rejected && !outcome.report.gate->passed)
    outcome.failure.reset();
  if (!outcome.failure) return;
  Gate& gate = *outcome.report.gate;
  gate.passed = false;
  gate.violations.insert(gate.violations.begin(), {.ruling = Ruling::undecided, .message = outcome.failure->what()});
}

}  // namespace warpbound
