#include "analyzer/cli/console.hpp"
#include "analyzer/cli/input_flags.hpp"
#include "analyzer/cli/output.hpp"
#include "analyzer/cli/shared_flags.hpp"
#include "models/comparison.hpp"
#include "models/pairing.hpp"

namespace warpbound {
namespace {

int run(const Arguments& arguments) {
  const Output output(arguments);
  if (arguments.operands.size() != 2) throw InputError("diff needs two inputs: OLD NEW");
  const InputOptions options = input_options_from(arguments, arguments.operands);
  const Report baseline = read_baseline(arguments.operands[0], options);
  auto [report, failure] = read_inputs({arguments.operands[1]}, options);
  report.comparison = compare(baseline, report, pair_kernels(baseline, report));
  output.write(report);
  return failure && failure->failure() != Failure::rejected ? report_failure(*failure) : 0;
}

}  // namespace

Command diff_command() {
  return {
      .name = "diff",
      .summary = "Show which kernels changed between two builds or runs, and why",
      .examples =
          "  warpbound diff old/libkernels.so new/libkernels.so --block 256\n"
          "  warpbound diff main.json branch.json --format markdown",
      .operands = Flag{"inputs", "", "OLD NEW: each is what inspect or analyze takes, or a saved report", Arity::many},
      .flags = joined({input_flags(), output_flags()}),
      .run = run};
}

}  // namespace warpbound
