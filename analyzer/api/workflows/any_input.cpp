#include "analyzer/api/workflows/any_input.hpp"

#include "models/base/strings.hpp"
#include "reports/json/saved_reports.hpp"
#include "support/kernel_filter.hpp"

namespace warpbound {
namespace {

// --no-gpu asks for a source's time, and a source that is only inspected has none.
void mark_unsimulated(const Input& input, Report& report) {
  if (input.kind != InputKind::source && input.kind != InputKind::ptx) return;
  for (KernelReport& kernel : report.kernels) {
    if (kernel.observation.origin == input.path)
      kernel.observation.not_simulated = "That needs --grid, --block and --arg.";
  }
}

}  // namespace

Outcome read_inputs(const std::vector<Input>& inputs, const InputOptions& options) {
  std::vector<Report> parts;
  std::optional<Error> failure;
  const auto add = [&](Outcome outcome) {
    parts.push_back(std::move(outcome.report));
    if (!failure || failure->failure() == Failure::rejected) failure = outcome.failure ? outcome.failure : failure;
  };
  std::vector<Input> builds;
  for (const Input& input : inputs) {
    if (!input.holds_launches()) {
      builds.push_back(input);
      continue;
    }
    add(analyze_file(input, options.analyze));
    for (Run& run : parts.back().runs) {
      if (!run.input || *run.input == input.path.filename()) run.input = input.path;
    }
  }
  if (!builds.empty()) add(inspect_files(builds, options.inspect));
  for (const Input& input : builds) {
    if (may_simulate(options.analyze.run_on)) mark_unsimulated(input, parts.back());
  }
  return {merge_reports(std::move(parts)), failure};
}

Report read_baseline(const Input& input, InputOptions options) {
  if (input.kind == InputKind::report) options.analyze.device.reset();
  return as_baseline(read_inputs({input}, options), input);
}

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

Report as_baseline(Outcome outcome, const Input& input) {
  if (outcome.failure && outcome.failure->failure() != Failure::rejected) throw Error(*outcome.failure);
  if (outcome.report.kernels.empty()) throw InputError(concat(input.path.string(), ": it has no kernel"));
  // A saved report names what it was made from, which is not what the user compares with.
  for (Run& run : outcome.report.runs) run.input = input.path;
  return std::move(outcome.report);
}

}  // namespace warpbound
