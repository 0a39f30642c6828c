#include "analyzer/api/requests.hpp"
#include "models/base/demangle.hpp"
#include "models/kernels/kernel_identity.hpp"
#include "support/kernel_filter.hpp"

namespace warpbound {
namespace {

// The names by which a policy may mean a kernel. For "void ns::scale<float>(float*)" they are scale, scale<float>,
// ns::scale, ns::scale<float>, the mangled and demangled names, and the labels that a gate prints.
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

// Drops from a saved inspection what --kernel and --arch drop from a build, so that those kernels do not seem missing.
void narrow_baseline(Report& baseline, const InspectOptions& options) {
  std::optional<KernelFilter> filter;
  if (options.kernel_pattern) filter.emplace(*options.kernel_pattern);
  std::erase_if(baseline.kernels, [&](const KernelReport& kernel) {
    const Observation& observation = kernel.observation;
    return baseline.runs.at(kernel.run).command == "inspect" &&
           (!is_wanted(observation.arch.value_or(""), options.inventory) ||
            (filter && !filter->accepts(observation.name, observation.demangled)));
  });
}

}  // namespace

Answer answer(const CheckRequest& request) {
  const InputOptions& options = request.options;
  const bool is_launch = !options.launch.empty();
  if (is_launch && request.inputs.size() != 1) throw InputError("--grid and --arg are for one source or launch file");
  std::optional<Report> baseline;
  if (request.baseline)
    baseline = with_context("--baseline", [&] { return read_baseline(*request.baseline, options); });
  if (baseline && !is_launch) narrow_baseline(*baseline, options.inspect);

  auto [report, error] = read_inputs(request.inputs, options);
  apply_policy(report, request.policy, baseline ? &*baseline : nullptr, spellings_of);
  Gate& gate = *report.gate;
  // The gate has already ruled on an impossible launch. Any other error left part of the input unchecked.
  if (error && error->failure() == Failure::rejected && !gate.passed) error.reset();
  if (error) {
    gate.passed = false;
    gate.violations.insert(gate.violations.begin(),
                           {.ruling = Ruling::undecided, .message = error->what(), .unread = true});
  }
  const std::optional<Failure> ruling = gate.passed ? std::nullopt : std::optional(Failure::rejected);
  return {std::move(report), std::move(error), ruling};
}

}  // namespace warpbound
