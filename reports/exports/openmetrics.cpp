#include "models/base/strings.hpp"
#include "reports/exports/escaping.hpp"
#include "reports/exports/exports.hpp"
#include "reports/exports/series.hpp"

namespace warpbound {
namespace {

// All metrics are gauges, which the Prometheus text format reads too, so one file serves both.
void add_gauge(std::string& text, const std::string& name, std::string_view help,
               const std::vector<std::string>& samples) {
  if (samples.empty()) return;
  text += concat("# HELP ", name, " ", help, ".\n# TYPE ", name, " gauge\n");
  for (const std::string& sample : samples) text += concat(name, sample, "\n");
}

std::string labels_of(const Report& report, const KernelReport& kernel) {
  std::string labels = concat("kernel=\"", metric_label_text(kernel.key), "\"");
  if (kernel.observation.arch) labels += concat(",arch=\"", metric_label_text(*kernel.observation.arch), "\"");
  if (kernel.device) labels += concat(",device=\"", metric_label_text(report.device_of(kernel)->name), "\"");
  return labels;
}

}  // namespace

std::string openmetrics_report(const Report& report, const WriterOptions& /*options*/) {
  std::vector<std::string> labels;
  std::vector<std::string> verdicts;
  for (const KernelReport& kernel : report.kernels) {
    labels.push_back(labels_of(report, kernel));
    const Bottleneck& bottleneck = kernel.assessment.bottleneck;
    if (bottleneck.verdict == Verdict::unknown) continue;
    verdicts.push_back(concat("{", labels.back(), ",verdict=\"", name_of(bottleneck.verdict), "\",limiter=\"",
                              bottleneck.limiter ? name_of(*bottleneck.limiter) : "", "\",basis=\"",
                              name_of(bottleneck.basis), "\"} 1"));
  }
  std::string text;
  for (const Series& series : all_series()) {
    std::vector<std::string> samples;
    for (std::size_t index = 0; index < labels.size(); ++index) {
      if (const auto value = series.of(report.kernels[index]))
        samples.push_back(concat("{", labels[index], "} ", exported_number(as_saved(*value) * series.to_base_unit)));
    }
    add_gauge(text, concat("warpbound_kernel_", series.metric), series.help, samples);
  }
  add_gauge(text, "warpbound_kernel_verdict", "Always 1; the labels say what limits the kernel", verdicts);
  if (report.gate)
    add_gauge(text, "warpbound_gate_passed", "1 if the gate passed", {report.gate->passed ? " 1" : " 0"});
  return text + "# EOF\n";
}

}  // namespace warpbound
