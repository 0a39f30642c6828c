#include <algorithm>

#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"
#include "models/kernels/kernel_identity.hpp"
#include "reports/labels.hpp"
#include "reports/program_labels.hpp"
#include "reports/text/text_report.hpp"
#include "reports/tuning_labels.hpp"

namespace warpbound {
namespace {

void write_headline(Page& page, const KernelReport& kernel, const DeviceProfile* device) {
  constexpr auto bases =
      enum_table<Basis, std::string_view>({{Basis::description, "a description"},
                                           {Basis::timing, "timing"},
                                           {Basis::counters, "counters"},
                                           {Basis::experiment, "experiments"},
                                           {Basis::sampling, "sampling"},
                                           {Basis::simulation, "a simulation; nothing ran on a GPU"}});
  const Observation& observation = kernel.observation;
  const Bottleneck& bottleneck = kernel.assessment.bottleneck;
  std::string when = observation.time_us ? time_text(*observation.time_us) + " " : "";
  if (when.empty() && kernel.assessment.predicted_time_us)
    when = time_text(*kernel.assessment.predicted_time_us) + " predicted ";
  const std::string where = device != nullptr ? device_label(*device) : observation.arch.value_or("an unnamed GPU");
  const std::string settings = parameters_label(observation);
  page.line({{kernel_label(observation) + (settings.empty() ? "" : " " + settings), Ink::bold},
             concat("   ", when, "on ", where, "   "),
             verdict_span(kernel),
             {concat("   (from ", bases[bottleneck.basis],
                     bottleneck.confidence
                         ? concat(observation.simulation ? "; " : ", ", name_of(*bottleneck.confidence), " confidence")
                         : "",
                     ")"),
              Ink::dim}});
}

void write_experiments(Page& page, const std::vector<Experiment>& experiments) {
  if (experiments.empty()) return;
  std::vector<Row> rows;
  rows.reserve(experiments.size());
  for (const Experiment& experiment : experiments) {
    rows.push_back({count_text(experiment.blocks_per_sm), count_text(experiment.sms), time_text(experiment.time_us),
                    or_dash(experiment.predicted_time_us, time_text)});
  }
  page.gap();
  page.table({"blocks per SM", "SMs", "measured", "predicted"}, rows, "rrrr");
}

void write_lines(Page& page, const Observation& observation, bool verbose) {
  constexpr std::size_t usual_lines = 5;
  std::vector<Row> rows;
  for (const LineRow& line : line_rows(observation, verbose ? std::nullopt : std::optional(usual_lines)))
    rows.push_back({percent_text(line.share), line.place, line.reason, {line.source, Ink::dim}});
  if (rows.empty()) return;
  page.gap();
  page.table({"samples", "line", "mostly", ""}, rows, "rlll");
}

void write_next_steps(Page& page, const KernelReport& kernel) {
  const Assessment& assessment = kernel.assessment;
  page.gap();
  bool advised = false;
  for (const Finding& finding : assessment.findings) {
    if (finding.id == FindingId::debug_build) continue;  // The report opens with it.
    const Ink ink = finding.speedup ? Ink::green : finding.severity == Severity::error ? Ink::red : Ink::yellow;
    std::string lead = finding.speedup                      ? speedup_text(*finding.speedup)
                       : finding.severity == Severity::info ? "note"
                                                            : "check";
    lead.resize(7, ' ');
    write_finding(page, finding, {lead, ink});
    advised = advised || finding.id == FindingId::occupancy;
  }
  if (const auto sweep = sweep_label(kernel)) page.line({"  ", {*sweep, Ink::dim}});
  if (assessment.stop) {
    page.paragraph(*assessment.stop);
  } else if (assessment.what_if.advice && !advised) {
    page.paragraph(*assessment.what_if.advice);
  }
  constexpr double far = 1.5;
  if (!assessment.has_gain() && kernel.time_over_floor() >= far)
    page.paragraph("It is far from its floor, but warpbound knows of no change that would bring it nearer.");
}

void write_details(Page& page, const KernelReport& kernel) {
  const WhatIf& what_if = kernel.assessment.what_if;
  std::vector<std::string> by_blocks;
  std::vector<std::string> by_device;
  by_blocks.reserve(what_if.occupancy.size());
  by_device.reserve(what_if.devices.size());
  for (const auto& point : what_if.occupancy)
    by_blocks.push_back(concat(point.blocks_per_sm, ": ", time_text(point.time_us)));
  std::vector<std::string> by_sms;
  by_sms.reserve(what_if.sms.size());
  for (const auto& point : what_if.sms) by_sms.push_back(concat(point.sms, ": ", time_text(point.time_us)));
  for (const auto& point : what_if.devices)
    by_device.push_back(concat(point.device, ": ", or_dash(point.time_us, time_text)));
  const std::string stalls = stalls_label(kernel.observation.known_counters());
  page.gap();
  if (!stalls.empty()) page.paragraph(stalls, {"Warps' time               ", Ink::dim});
  if (!by_blocks.empty()) page.paragraph(join(by_blocks, ", "), {"Predicted, blocks per SM  ", Ink::dim});
  if (!by_sms.empty()) page.paragraph(join(by_sms, ", "), {"Predicted, fewer SMs      ", Ink::dim});
  if (!by_device.empty()) page.paragraph(join(by_device, ", "), {"Predicted, other GPUs     ", Ink::dim});
  for (const Cliff& cliff : kernel.assessment.occupancy.cliffs) page.paragraph(cliff.message + ".");
}

}  // namespace

std::optional<std::string> floor_label(const KernelReport& kernel) {
  const std::optional<double> ratio = kernel.time_over_floor();
  if (!ratio) return std::nullopt;
  return concat(speedup_text(*ratio), " its floor of ", time_text(kernel.assessment.floor_us.value_or(0)));
}

void write_finding(Page& page, const Finding& finding, const Span& lead) {
  page.paragraph(finding.message + (finding.location ? concat(" (", *finding.location, ")") : ""), lead);
  if (finding.blamed && finding.blamed->source)
    page.line({std::string(lead.text.size() + 2, ' '), {*finding.blamed->source, Ink::dim}});
}

void write_kernel(Page& page, const KernelReport& kernel, const DeviceProfile* device, bool verbose) {
  const Observation& observation = kernel.observation;
  const Assessment& assessment = kernel.assessment;
  page.gap();
  write_headline(page, kernel, device);
  std::vector<std::string> bounds;
  if (const auto floor = floor_label(kernel)) bounds.push_back(*floor);
  if (const auto& range = assessment.predicted_range_us)
    bounds.push_back(concat("a GPU is likely to take ", time_text(range->front()), " to ", time_text(range->back())));
  if (!bounds.empty()) page.line({"  " + join(bounds, "; ")});
  if (const auto replay = replay_label(kernel))
    page.paragraph(*replay, has_other_outputs(kernel) ? Span{"check  ", Ink::red} : Span{""});
  page.gap();
  for (const std::string& problem : assessment.occupancy.problems) page.paragraph(problem + ".");
  if (!assessment.occupancy.problems.empty()) return;
  if (observation.error) {
    page.paragraph(*observation.error);
    return;
  }

  const std::vector<std::string> gaps =
      observation.simulation ? observation.simulation->gaps : std::vector<std::string>{};
  for (const std::string& gap : gaps) page.paragraph(gap, {"check  ", Ink::yellow});
  page.gap();
  write_kernel_figures(page, kernel, verbose);
  page.gap();
  for (const std::string& sentence : assessment.bottleneck.evidence) page.paragraph(sentence);
  for (const auto* notes : {&observation.notes, &assessment.occupancy.notes}) {
    for (const std::string& note : *notes) page.paragraph(note);
  }
  if (observation.simulation) {
    for (const std::string& assumption : observation.simulation->assumptions) {
      if (std::ranges::count(gaps, assumption) == 0) page.paragraph(assumption);
    }
  }
  write_experiments(page, observation.experiments);
  write_lines(page, observation, verbose);
  write_next_steps(page, kernel);
  if (verbose) write_details(page, kernel);
}

}  // namespace warpbound
