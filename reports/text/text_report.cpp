#include "reports/text/text_report.hpp"

#include "reports/labels.hpp"

namespace warpbound {
namespace {

void write_run(Page& page, const Report& report, const Run& run, const std::vector<const KernelReport*>& kernels,
               bool verbose) {
  constexpr std::size_t most_in_full = 3;
  if (run.command == "calibrate" || run.command == "devices") {
    for (const DeviceProfile& device : report.devices) write_device(page, device, verbose);
    return;
  }
  if (run.command == "inspect") {
    write_inspection(page, report, kernels, verbose);
    return;
  }
  if (run.program) {
    write_program(page, run, kernels, verbose);
    return;
  }
  if (run.command == "occupancy") {
    for (const KernelReport* kernel : kernels) write_occupancy(page, *kernel, report.device_of(*kernel));
    return;
  }
  const bool in_full = verbose || (!run.sweep && kernels.size() <= most_in_full);
  if (run.sweep) {
    write_sweep(page, report, run, kernels);
  } else if (kernels.size() > most_in_full) {
    write_kernel_table(page, kernels);
    page.gap();
    if (!in_full) page.line({{"  --only NAME shows one kernel in full, -v all of them.", Ink::dim}});
  }
  if (!in_full) return;
  for (const KernelReport* kernel : kernels) write_kernel(page, *kernel, report.device_of(*kernel), verbose);
}

void write_runs(Page& page, const Report& report, bool verbose) {
  const auto by_run = report.kernels_by_run();
  write_ranks(page, report);
  for (std::size_t run = 0; run < report.runs.size(); ++run) {
    page.gap();
    write_run(page, report, report.runs[run], by_run[run], verbose);
    if (!report.runs[run].notes.empty()) page.gap();
    for (const std::string& note : report.runs[run].notes) page.paragraph(note);
  }
}

}  // namespace

Span verdict_span(const KernelReport& kernel) {
  constexpr auto inks = enum_table<Verdict, Ink>({{Verdict::unknown, Ink::bold},
                                                  {Verdict::bandwidth, Ink::blue},
                                                  {Verdict::compute, Ink::magenta},
                                                  {Verdict::latency, Ink::yellow}});
  const Assessment& assessment = kernel.assessment;
  if (!assessment.occupancy.problems.empty()) return {"cannot launch", Ink::red};
  if (kernel.observation.error) return {"failed", Ink::red};
  return {verdict_label(assessment.bottleneck), inks[assessment.bottleneck.verdict]};
}

std::string text_report(const Report& report, const WriterOptions& options) {
  Page page(options.colour);
  if (options.verbose || !(report.gate || report.comparison)) write_runs(page, report, options.verbose);
  if (report.comparison) write_comparison(page, report);
  if (report.gate) write_gate(page, report, options.verbose);
  std::string text = page.text();
  if (text.ends_with("\n\n")) text.pop_back();
  return text;
}

}  // namespace warpbound
