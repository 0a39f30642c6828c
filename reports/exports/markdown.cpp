#include <algorithm>

#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"
#include "models/kernels/kernel_figures.hpp"
#include "reports/exports/escaping.hpp"
#include "reports/exports/exports.hpp"
#include "reports/exports/markdown_job.hpp"
#include "reports/exports/markdown_parts.hpp"
#include "reports/gate_labels.hpp"
#include "reports/labels.hpp"

namespace warpbound {
namespace {

std::string gate_section(const Report& report, bool verbose) {
  std::vector<Cells> rows;
  for (const Violation& violation : report.gate->violations) {
    const std::string& ruling = name_of(violation.ruling);
    rows.push_back({violation.ruling == Ruling::exempt ? ruling : concat("**", ruling, "**"),
                    markdown_code(subject_label(report, violation)), markdown_code(rule_label(violation)),
                    markdown_text(violation_label(violation))});
  }
  std::string text = concat("### ", gate_headline(report), "\n\n",
                            markdown_table("| | kernel | rule | why |\n| --- | --- | --- | --- |\n", rows, verbose));
  for (const std::string& note : report.gate->notes) text += markdown_text(note) + "\n\n";
  return text;
}

std::string comparison_section(const Report& report, bool verbose) {
  std::vector<Cells> rows;
  for (const ProgramChange& change : report.comparison->program_changes) {
    rows.push_back(
        {name_of(change.kind), markdown_code(subject_label(report, change.part)), markdown_text(change.summary)});
  }
  const std::string_view subjects = rows.empty() ? "kernel" : "time or kernel";
  for (const Change& change : report.comparison->changes)
    rows.push_back({name_of(change.kind), markdown_code(subject_label(report, change)), markdown_text(change.summary)});
  std::string notes;
  for (const std::string& note : report.comparison->notes) notes += markdown_text(note) + "\n\n";
  return concat("### ", comparison_headline(*report.comparison), "\n\n", report.gate ? "" : notes,
                markdown_table(concat("| | ", subjects, " | what changed |\n| --- | --- | --- |\n"), rows, verbose));
}

std::string kernel_section(const Report& report, bool verbose) {
  std::vector<Cells> rows;
  std::vector<Cells> findings;
  for (const KernelReport& kernel : report.kernels) {
    const Assessment& assessment = kernel.assessment;
    const auto time_us = kernel.observation.time_us;
    const std::string name = markdown_code(distinct_label(kernel));
    const bool judged = assessment.bottleneck.verdict != Verdict::unknown;
    rows.push_back({name,
                    !time_us && assessment.predicted_time_us ? time_text(*assessment.predicted_time_us) + " predicted"
                                                             : or_dash(time_us, time_text),
                    or_dash(kernel.observation.resources.registers, count_text),
                    or_dash(shared_bytes_of(kernel), bytes_text), or_dash(spill_bytes_of(kernel), bytes_text),
                    or_dash(assessment.occupancy.theoretical, percent_text),
                    markdown_text(launch_failure_of(kernel).value_or(judged ? verdict_label(kernel) : "-"))});
    for (const Finding& finding : assessment.findings)
      findings.push_back({name, or_dash(finding.speedup, speedup_text), markdown_text(finding.message)});
  }
  return markdown_table(
             "| kernel | time | registers | shared | spills | occupancy | verdict |\n"
             "| --- | ---: | ---: | ---: | ---: | ---: | --- |\n",
             rows, verbose) +
         markdown_table("| kernel | predicted gain | finding |\n| --- | ---: | --- |\n", findings, verbose);
}

std::string device_section(const Report& report) {
  const auto rate = [](std::optional<double> value, std::string_view unit) {
    return value ? rate_text(*value, unit) : "-";
  };
  std::vector<Cells> rows;
  for (const DeviceProfile& device : report.devices) {
    rows.push_back({markdown_code(device_label(device)), name_of(device.source), count_text(device.sm_count),
                    rate(device.dram.read_gb_per_s, "B"), rate(device.dram.peak_gb_per_s, "B"),
                    or_dash(device.dram.latency_cycles, number_text),
                    rate(device.pipes[Pipe::fp32].measured_gops, "FLOP")});
  }
  return markdown_table(
      "| device | source | SMs | DRAM reads | DRAM peak | DRAM latency, cycles | FP32 |\n"
      "| --- | --- | ---: | ---: | ---: | ---: | ---: |\n",
      rows, true);
}

std::string runs_section(const Report& full, bool verbose) {
  const std::optional<JoinedRanks> joined = join_ranks(full);
  const Report& report = joined ? joined->report : full;
  return (joined ? markdown_job(*joined, verbose) : "") + markdown_programs(report, verbose) +
         kernel_section(report, verbose);
}

// The tables keep to their shares of a comment, but notes and warnings may be any number.
std::string fitted_to_comment(std::string text) {
  constexpr std::size_t most_bytes = 65'000;  // GitHub takes 65,536 characters.
  if (text.size() <= most_bytes) return text;
  text.resize(text.rfind('\n', most_bytes));
  return concat(text, "\n\n", contains(text, "\n<details>") && !contains(text, "\n</details>") ? "</details>\n\n" : "",
                "The rest does not fit in a comment; `-v` lists all.\n");
}

}  // namespace

std::string markdown_report(const Report& report, const WriterOptions& options) {
  std::string text = "## warpbound\n\n";
  if (const auto warning = debug_build_warning(report)) text += concat("**", markdown_text(*warning), "**\n\n");
  if (report.gate) text += gate_section(report, options.verbose);
  if (report.comparison) text += comparison_section(report, options.verbose);
  if (report.kernels.empty()) {
    text += device_section(report);
  } else if (report.gate || report.comparison) {
    text += concat("<details><summary>", plural(std::ssize(report.kernels), "kernel"), "</summary>\n\n",
                   runs_section(report, options.verbose), "</details>\n\n");
  } else {
    text += runs_section(report, options.verbose);
  }
  text.pop_back();
  return options.verbose ? text : fitted_to_comment(text);
}

}  // namespace warpbound
