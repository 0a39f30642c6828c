#include <algorithm>
#include <array>
#include <cmath>

#include "models/base/strings.hpp"
#include "models/kernels/kernel_figures.hpp"
#include "models/summaries/joined_ranks.hpp"
#include "reports/exports/escaping.hpp"
#include "reports/exports/exports.hpp"
#include "reports/gate_labels.hpp"
#include "reports/json/fields.hpp"
#include "reports/labels.hpp"
#include "reports/program_labels.hpp"
#include "support/json_codec.hpp"

namespace warpbound {
namespace {

constexpr std::size_t kMostBriefBytes = 2000;

// Limits the length of each list and each text.
struct BriefLimits {
  std::size_t kernels, items, text_bytes;
};

// The first that fits is taken. The last fits whatever the report holds.
constexpr std::array<BriefLimits, 8> kBriefLimits{
    {{6, 3, 400}, {4, 2, 300}, {3, 2, 240}, {3, 1, 200}, {2, 1, 200}, {1, 1, 200}, {1, 1, 48}, {0, 0, 48}}};

Json rounded(std::optional<double> value) {
  if (!value || *value <= 0) return value ? Json(0) : Json();
  const double scale = std::pow(10.0, 2 - std::floor(std::log10(*value)));
  return encode_number(std::round(*value * scale) / scale);
}

template <class Enum>
Json name_or_null(std::optional<Enum> value) {
  return value ? Json(name_of(*value)) : Json();
}

class BriefWriter {
 public:
  explicit BriefWriter(BriefLimits limits) : limits_(limits) {}

  // `shown` is the report with its ranks joined.
  [[nodiscard]] Json write(const Report& report, const Report& shown,
                           const std::vector<const KernelReport*>& kernels) const {
    Json brief = Json::object();
    if (const auto warning = debug_build_warning(report)) brief["debug_build"] = text(*warning);
    if (report.gate) {
      brief["gate"] = {{"passed", report.gate->passed}, {"summary", text(gate_headline(report))}};
      add_list(brief["gate"], "violations", report.gate->violations, [&](const Violation& each) {
        return text(concat(name_of(each.ruling), ": ", subject_label(report, each), ": ", violation_label(each)));
      });
    }
    if (report.comparison) {
      brief["comparison"] = {{"summary", text(comparison_headline(*report.comparison))}};
      add_list(brief["comparison"], "changes", report.comparison->changes, [&](const Change& each) {
        return text(concat(name_of(each.kind), ": ", subject_label(report, each), ": ", each.summary));
      });
    }
    const auto run = std::ranges::find_if(shown.runs, [](const Run& each) { return each.program.has_value(); });
    if (run != shown.runs.end()) {
      brief["program"] = {{"kernel_time_us", rounded(run->program->kernel_time_us)},
                          {"idle_time_us", rounded(run->program->idle_time_us)}};
      if (const auto& step = run->program->step) {
        brief["program"]["step"] = {
            {"count", step->count}, {"time_us", rounded(step->time_us)}, {"idle_time_us", rounded(step->idle_time_us)}};
      }
      add_findings(brief["program"], run->program->findings);
    }
    std::vector<std::string> unread;
    for (const Run& each : shown.runs) unread.insert(unread.end(), each.unread.begin(), each.unread.end());
    if (!unread.empty()) add_texts(brief, "unread", unread);
    add_list(
        brief, "kernels", kernels, [&](const KernelReport* each) { return kernel(*each, shown.device_of(*each)); },
        limits_.kernels);
    return brief;
  }

 private:
  [[nodiscard]] Json text(std::string_view words) const { return shortened(clean_text(words), limits_.text_bytes); }

  template <class Item, class Write>
  void add_list(Json& parent, const std::string& key, const std::vector<Item>& items, Write write,
                std::optional<std::size_t> most = {}) const {
    const std::size_t kept = std::min(items.size(), most.value_or(limits_.items));
    parent[key] = Json::array();
    for (std::size_t index = 0; index < kept; ++index) parent[key].push_back(write(items[index]));
    if (kept < items.size()) parent["more_" + key] = items.size() - kept;
  }

  void add_texts(Json& parent, const std::string& key, const std::vector<std::string>& texts) const {
    add_list(parent, key, texts, [&](const std::string& each) { return text(each); });
  }

  void add_findings(Json& parent, const std::vector<Finding>& findings) const {
    std::vector<Finding> changes;
    std::vector<std::string> warnings;
    for (const Finding& finding : findings) {
      if (finding.speedup) changes.push_back(finding);
      if (!finding.speedup && finding.severity != Severity::info) warnings.push_back(finding.message);
    }
    std::ranges::stable_sort(changes, std::greater(), &Finding::speedup);
    add_list(parent, "changes", changes, [&](const Finding& finding) {
      Json change{
          {"id", name_of(finding.id)}, {"speedup", rounded(finding.speedup)}, {"message", text(finding.message)}};
      if (finding.change) change["change"] = encode(*finding.change);
      if (finding.location) change["location"] = text(*finding.location);
      if (finding.blamed && finding.blamed->source) change["source"] = text(trim(*finding.blamed->source));
      if (finding.changes_results) change["changes_results"] = true;
      return change;
    });
    if (!warnings.empty()) add_texts(parent, "warnings", warnings);
  }

  [[nodiscard]] Json kernel(const KernelReport& each, const DeviceProfile* device) const {
    const Observation& observation = each.observation;
    const Assessment& assessment = each.assessment;
    const Bottleneck& bottleneck = assessment.bottleneck;
    Json brief{{"name", text(distinct_label(each))}};
    if (observation.resources.debug_build) brief["debug_build"] = true;
    if (!observation.parameters.empty()) brief["parameters"] = text(parameters_label(observation));
    if (const auto failure = launch_failure_of(each)) brief["error"] = text(*failure);
    brief["device"] = device != nullptr ? text(device->name) : Json();
    brief["time_us"] = rounded(observation.time_us);
    if (!observation.time_us) brief["predicted_time_us"] = rounded(assessment.predicted_time_us);
    if (const auto& range = assessment.predicted_range_us)
      brief["predicted_range_us"] = {rounded(range->front()), rounded(range->back())};
    if (observation.timing.total_us) brief["total_us"] = rounded(observation.timing.total_us);
    if (observation.replay && observation.replay->outputs)
      brief["outputs_agree"] = observation.replay->outputs->agrees();
    if (observation.replay && observation.replay->original_time_us)
      brief["original_time_us"] = rounded(observation.replay->original_time_us);
    brief["verdict"] = name_of(bottleneck.verdict);
    brief["limiter"] = name_or_null(bottleneck.limiter);
    brief["basis"] = name_of(bottleneck.basis);
    brief["confidence"] = name_or_null(bottleneck.confidence);
    brief["shares"] = Json();
    constexpr double worth_naming = 0.05;
    for (const Limiter limiter : all_of<Limiter>()) {
      const std::string& name = name_of(limiter);
      if (bottleneck.shares && bottleneck.shares->contains(name) && bottleneck.shares->at(name) >= worth_naming)
        brief["shares"][name] = rounded(bottleneck.shares->at(name));
    }
    brief["headroom"] = rounded(assessment.headroom);
    brief["floor_us"] = rounded(assessment.floor_us);
    brief["occupancy"] = rounded(assessment.occupancy.theoretical);
    brief["stop"] = assessment.stop.has_value();
    add_texts(brief, "evidence", bottleneck.evidence);
    add_findings(brief, assessment.findings);
    return brief;
  }

  BriefLimits limits_;
};

// Puts a sweep's best point first, or else whatever failed, and then the kernels that take the most time.
std::vector<const KernelReport*> by_importance(const Report& report) {
  std::vector<const KernelReport*> kernels;
  kernels.reserve(report.kernels.size());
  for (const KernelReport& kernel : report.kernels) kernels.push_back(&kernel);
  std::ranges::stable_sort(kernels, std::greater(), [&](const KernelReport* kernel) {
    const std::optional<SweepSummary>& sweep = report.runs.at(kernel->run).sweep;
    const std::optional<double> time_us = kernel->compared_time_us();
    if (sweep) return std::pair(sweep->best == kernel - report.kernels.data(), time_us ? 1 / *time_us : 0);
    const std::optional<ProgramSummary>& program = report.runs.at(kernel->run).program;
    if (program && program->step) return std::pair(false, ranked_us(*program, kernel->observation));
    return std::pair(kernel->observation.error || !kernel->assessment.occupancy.problems.empty(),
                     kernel->observation.timing.total_us.value_or(time_us.value_or(0)));
  });
  return kernels;
}

}  // namespace

std::string brief_report(const Report& report, const WriterOptions& /*options*/) {
  const std::optional<JoinedRanks> joined = join_ranks(report);
  const Report& shown = joined ? joined->report : report;
  const std::vector<const KernelReport*> kernels = by_importance(shown);
  std::string text;
  for (const BriefLimits limits : kBriefLimits) {
    text = BriefWriter(limits).write(report, shown, kernels).dump() + "\n";
    if (text.size() < kMostBriefBytes) break;
  }
  return text;
}

}  // namespace warpbound
