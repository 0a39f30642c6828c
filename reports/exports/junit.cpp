#include <algorithm>

#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"
#include "models/kernels/kernel_figures.hpp"
#include "reports/exports/escaping.hpp"
#include "reports/exports/exports.hpp"
#include "reports/gate_labels.hpp"
#include "reports/labels.hpp"

namespace warpbound {
namespace {

// Azure Pipelines and ReportPortal refuse a longer name, and others cut it so that two tests become one.
constexpr std::size_t kMostTestName = 255;

struct TestCase {
  std::string group;
  std::string name;  // This is the kernel's key, because GitLab drops cases with equal names.
  std::optional<double> time_us;
  std::vector<std::string> failures;
  std::vector<std::string> remarks;
};

std::vector<TestCase> cases_of(const Report& report) {
  std::vector<TestCase> cases;
  for (const KernelReport& kernel : report.kernels) {
    TestCase& added = cases.emplace_back(TestCase{"warpbound.kernels", kernel.key, kernel.observation.time_us});
    if (const auto failure = launch_failure_of(kernel); failure && !report.gate) added.failures.push_back(*failure);
    if (kernel.assessment.bottleneck.verdict != Verdict::unknown) added.remarks.push_back(verdict_label(kernel));
  }
  const Comparison comparison = report.comparison.value_or(Comparison{});
  const std::size_t whole_program = cases.size();
  // The program gets a test case even when it passes, so that the case's history has no holes.
  const bool compares_programs =
      report.comparison &&
      std::any_of(report.runs.begin(), report.runs.end(), [](const Run& run) { return run.program.has_value(); });
  if (compares_programs) {
    cases.push_back({.group = "warpbound.program", .name = "program"});
    for (const ProgramChange& change : comparison.program_changes) {
      cases.back().remarks.push_back(
          concat(name_of(change.kind), ": ", subject_label(report, change.part), ": ", change.summary));
    }
  }
  for (const Change& change : comparison.changes) {
    if (change.kernel) cases[*change.kernel].remarks.push_back(concat(name_of(change.kind), ": ", change.summary));
  }
  if (!report.gate) return cases;
  cases.push_back({.group = "warpbound.gate", .name = "policy", .remarks = report.gate->notes});
  for (const Violation& violation : report.gate->violations) {
    TestCase& test = violation.kernel    ? cases[*violation.kernel]
                     : violation.program ? cases[whole_program]
                                         : cases.back();
    const std::string subject = violation.program ? subject_label(report, violation) + ": " : "";
    (violation.ruling == Ruling::exempt ? test.remarks : test.failures)
        .push_back(concat(rule_label(violation), ": ", subject, violation_label(violation)));
  }
  return cases;
}

std::string lines_text(std::vector<std::string> lines) {
  for (std::string& line : lines) line = xml_text(line);
  return join(lines, "\n");
}

}  // namespace

std::string junit_report(const Report& report, const WriterOptions& /*options*/) {
  constexpr int to_nanoseconds = 9;
  const std::vector<TestCase> cases = cases_of(report);
  const auto failed =
      std::count_if(cases.begin(), cases.end(), [](const auto& test) { return !test.failures.empty(); });
  const std::string totals =
      concat(R"( name="warpbound" tests=")", cases.size(), R"(" failures=")", failed, R"(" errors="0")");
  std::string text =
      concat(R"(<?xml version="1.0" encoding="UTF-8"?>)", "\n<testsuites", totals, ">\n  <testsuite", totals, ">\n");
  for (const TestCase& test : cases) {
    text += concat(
        "    <testcase classname=\"", test.group, "\" name=\"", xml_text(fitted_text(test.name, kMostTestName)), "\"",
        test.time_us ? concat(" time=\"", fixed_text(*test.time_us / 1e6, to_nanoseconds), "\"") : "", ">\n");
    if (!test.failures.empty()) {
      text += concat("      <failure message=\"", xml_text(join(test.failures, "; ")), "\">", lines_text(test.failures),
                     "</failure>\n");
    }
    if (!test.remarks.empty()) text += concat("      <system-out>", lines_text(test.remarks), "</system-out>\n");
    text += "    </testcase>\n";
  }
  return text + "  </testsuite>\n</testsuites>\n";
}

}  // namespace warpbound
