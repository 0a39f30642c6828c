#include "analyzer/cli/output.hpp"
#include "reports/json/saved_reports.hpp"

namespace warpbound {
namespace {

int run_report(const Arguments& arguments) {
  const Output output(arguments);
  if (arguments.operands.empty()) throw InputError("report needs a saved report, as -o FILE.json writes it");
  std::vector<Report> parts;
  for (const std::string& path : arguments.operands) parts.push_back(load_report(path));
  output.write(merge_reports(std::move(parts)));
  return 0;
}

}  // namespace

Command report_command() {
  return {.name = "report",
          .summary = "Join saved reports and write them in any format",
          .examples =
              "  warpbound report run.json -o run.html\n"
              "  warpbound report rank0.json rank1.json --format markdown",
          .operands = Flag{"reports", "", "Reports that a command saved with -o FILE.json", Arity::many},
          .flags = output_flags(),
          .run = run_report};
}

}  // namespace warpbound
