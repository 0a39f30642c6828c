#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"
#include "reports/exports/escaping.hpp"
#include "reports/exports/exports.hpp"
#include "reports/exports/series.hpp"
#include "reports/gate_labels.hpp"
#include "reports/labels.hpp"

namespace warpbound {

std::string csv_report(const Report& report, const WriterOptions& /*options*/) {
  std::vector<std::vector<std::string>> violations(report.kernels.size());
  std::vector<std::string> changes(report.kernels.size());
  for (const Violation& violation : report.gate.value_or(Gate{}).violations) {
    if (violation.kernel)
      violations[*violation.kernel].push_back(concat(name_of(violation.ruling), " ", rule_label(violation)));
  }
  for (const Change& change : report.comparison.value_or(Comparison{}).changes) {
    if (change.kernel) changes[*change.kernel] = concat(name_of(change.kind), ": ", change.summary);
  }

  std::string text = "key,name,demangled,arch,device,origin,parameters,grid,block,verdict,limiter,basis";
  for (const Series& series : all_series()) text += concat(",", series.name);
  text += ",violations,change\n";
  for (std::size_t index = 0; index < report.kernels.size(); ++index) {
    const KernelReport& kernel = report.kernels[index];
    const Observation& observation = kernel.observation;
    const LaunchShape& launch = observation.launch;
    const Bottleneck& bottleneck = kernel.assessment.bottleneck;
    std::vector<std::string> cells{kernel.key,
                                   observation.name,
                                   observation.demangled,
                                   observation.arch.value_or(""),
                                   kernel.device ? report.device_of(kernel)->name : "",
                                   observation.origin.value_or(""),
                                   parameters_label(observation),
                                   launch.grid ? size_label(*launch.grid) : "",
                                   launch.block ? size_label(*launch.block) : "",
                                   name_of(bottleneck.verdict),
                                   bottleneck.limiter ? name_of(*bottleneck.limiter) : "",
                                   name_of(bottleneck.basis)};
    for (const Series& series : all_series()) {
      const auto value = series.of(kernel);
      cells.push_back(value ? exported_number(*value) : "");
    }
    cells.insert(cells.end(), {join(violations[index], ", "), changes[index]});
    for (std::string& cell : cells) cell = csv_text(cell);
    text += join(cells, ",") + "\n";
  }
  return text;
}

}  // namespace warpbound
