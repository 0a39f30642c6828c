#include <algorithm>
#include <charconv>
#include <map>
#include <nlohmann/json.hpp>

#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"
#include "models/kernels/kernel_figures.hpp"
#include "models/wording/labels.hpp"
#include "reports/exports/escaping.hpp"
#include "reports/exports/exports.hpp"
#include "reports/gate_labels.hpp"
#include "support/json_text.hpp"

namespace warpbound {
namespace {

// GitHub keeps only this many results of a run, and rejects one with five times as many or a file over 10 MB.
constexpr std::size_t kMostResults = 5000;
constexpr std::size_t kMostResultBytes = 8'000'000;
constexpr std::size_t kMostExemptionsListed = 200;
// Code scanning takes descriptions of this length. Names, messages and snippets keep to it too.
constexpr std::size_t kMostTextBytes = 1024;

struct Result {
  std::string rule;
  std::string description;
  std::string_view level;
  const KernelReport* kernel = nullptr;
  std::string message;
  std::optional<std::string> place;  // This is file:line.
  std::optional<std::string> exemption;
  std::optional<std::string> program_part;
  std::optional<std::string> source;  // The source text of that line.
};

// The results are a gate's violations or, without a gate, the kernels' findings.
std::vector<Result> results_of(const Report& report) {
  constexpr auto levels = enum_table<Severity, std::string_view>(
      {{Severity::info, "note"}, {Severity::warning, "warning"}, {Severity::error, "error"}});
  std::vector<Result> results;
  if (report.gate) {
    for (const Violation& violation : report.gate->violations) {
      results.push_back({.rule = rule_label(violation),
                         .description = std::string(violation.rule     ? rule_description(*violation.rule)
                                                    : violation.unread ? "The whole input must be read"
                                                                       : "The policy must fit the input"),
                         .level = violation.ruling == Ruling::exempt ? "note" : "error",
                         .kernel = violation.kernel ? &report.kernels.at(*violation.kernel) : nullptr,
                         .message = violation_label(violation),
                         .exemption = violation.reason});
      if (violation.program) results.back().program_part = subject_label(report, violation);
    }
    return results;
  }
  const Comparison comparison = report.comparison.value_or(Comparison{});
  for (const ProgramChange& change : comparison.program_changes) {
    if (change.kind != ChangeKind::worse) continue;
    results.push_back({.rule = "program_regression",
                       .description = "A program's time is worse than in the baseline",
                       .level = "warning",
                       .message = change.summary,
                       .program_part = subject_label(report, change.part)});
  }
  for (const Change& change : comparison.changes) {
    if (change.kind != ChangeKind::worse || !change.kernel) continue;
    results.push_back({"regression", "A kernel is worse than in the baseline", "warning",
                       &report.kernels.at(*change.kernel), change.summary});
  }
  if (report.comparison) return results;
  for (const KernelReport& kernel : report.kernels) {
    if (const auto failure = launch_failure_of(kernel))
      results.push_back({"launchable", std::string(rule_description(Rule::launchable)), "error", &kernel, *failure});
    for (const Finding& finding : kernel.assessment.findings) {
      results.push_back({name_of(finding.id), "Performance finding: " + replace_all(name_of(finding.id), "_", " "),
                         levels[finding.severity], &kernel, finding.message, finding.location});
      if (finding.blamed) results.back().source = finding.blamed->source;
    }
  }
  return results;
}

// GitHub shows no result that lacks a file, so the input stands in where the source is not known.
Json location_of(const Report& report, const Result& result) {
  const KernelReport* kernel = result.kernel;
  std::optional<std::string> file = kernel != nullptr ? kernel->observation.origin : std::nullopt;
  if (!file && !report.runs.empty()) file = report.runs.at(kernel != nullptr ? kernel->run : 0).input;
  if (file && file->ends_with(')')) file = file->substr(0, file->rfind('('));  // As in archive.a(member.o).
  int line = 1;
  if (const std::size_t colon = result.place.value_or("").rfind(':'); colon != std::string::npos) {
    file = result.place->substr(0, colon);
    std::from_chars(result.place->data() + colon + 1, result.place->data() + result.place->size(), line);
  }
  Json location;
  location["physicalLocation"]["artifactLocation"]["uri"] = uri_path_text(file.value_or("."));
  location["physicalLocation"]["region"]["startLine"] = std::max(line, 1);
  if (result.source)
    location["physicalLocation"]["region"]["snippet"]["text"] = shortened(clean_text(*result.source), kMostTextBytes);
  if (kernel != nullptr) {
    location["logicalLocations"].push_back(
        {{"fullyQualifiedName", fitted_text(kernel->key, kMostTextBytes)}, {"kind", "function"}});
  }
  return location;
}

// In a message, square brackets make a link.
std::string message_text(const Result& result) {
  const auto subject = result.kernel != nullptr ? distinct_label(*result.kernel) : result.program_part;
  const std::string text = (subject ? *subject + ": " : "") + result.message;
  return shortened(replace_all(replace_all(replace_all(clean_text(text), "\\", "\\\\"), "[", "\\["), "]", "\\]"),
                   kMostTextBytes);
}

Json notification(std::string_view level, const std::string& text) {
  return {{"level", level}, {"message", {{"text", text}}}};
}

// Code scanning ignores `suppressions`, and would open an alert for each. So exempt results become notifications.
Json take_exempt(std::vector<Result>& results) {
  Json notifications = Json::array();
  std::int64_t unlisted = 0;
  for (const Result& result : results) {
    if (!result.exemption) continue;
    if (notifications.size() == kMostExemptionsListed) {
      ++unlisted;
    } else {
      notifications.push_back(notification("note", concat(result.rule, ": ", message_text(result))));
    }
  }
  if (unlisted > 0) notifications.push_back(notification("note", concat(count_text(unlisted), " more are exempt.")));
  std::erase_if(results, [](const Result& result) { return result.exemption.has_value(); });
  return notifications;
}

void put_gravest_first(std::vector<Result>& results) {
  auto next = results.begin();
  for (const std::string_view level : {"error", "warning"})
    next = std::stable_partition(next, results.end(), [&](const Result& result) { return result.level == level; });
}

}  // namespace

std::string sarif_report(const Report& report, const WriterOptions& /*options*/) {
  Json rules = Json::array();
  Json results = Json::array();
  std::map<std::string, std::size_t> rule_index;
  std::map<std::string, int> uses;
  std::vector<Result> found = results_of(report);
  Json notifications = take_exempt(found);
  put_gravest_first(found);
  std::size_t bytes = 0;
  for (const Result& result : found) {
    if (results.size() == kMostResults || bytes > kMostResultBytes) break;
    const auto [rule, is_new] = rule_index.emplace(result.rule, rules.size());
    if (is_new) {
      const Json description{{"text", result.description + "."}};
      rules.push_back({{"id", result.rule},
                       {"shortDescription", description},
                       {"fullDescription", description},
                       {"help", description}});
    }
    const std::string identity = concat(
        result.rule, " ", result.kernel != nullptr ? result.kernel->key : result.program_part.value_or(result.message));
    Json entry{{"ruleId", result.rule}, {"ruleIndex", rule->second}, {"level", result.level}};
    entry["message"]["text"] = message_text(result);
    entry["locations"].push_back(location_of(report, result));
    entry["partialFingerprints"]["primaryLocationLineHash"] = concat(fingerprint(identity), ":", ++uses[identity]);
    bytes += json_text(entry).size();
    results.push_back(std::move(entry));
  }
  if (results.size() < found.size()) {
    notifications.push_back(notification(
        "warning", concat("Only the gravest ", count_text(std::ssize(results)), " of ", count_text(std::ssize(found)),
                          " results are listed; the JSON report has all.")));
  }
  Json run;
  run["tool"]["driver"] = {{"name", "warpbound"}, {"rules", std::move(rules)}};
  if (!notifications.empty())
    run["invocations"].push_back(
        {{"executionSuccessful", true}, {"toolExecutionNotifications", std::move(notifications)}});
  run["results"] = std::move(results);
  Json document{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"}, {"version", "2.1.0"}};
  document["runs"].push_back(std::move(run));
  return json_text(document);
}

}  // namespace warpbound
