#include "reports/html/outcome_data.hpp"

#include <map>

#include "models/base/strings.hpp"
#include "reports/gate_labels.hpp"
#include "reports/job_labels.hpp"
#include "reports/joined_rows.hpp"
#include "support/json_codec.hpp"

namespace warpbound {
namespace {

void name_kernel(Json& row, int kernel, const Report& full, const std::optional<JoinedRanks>& joined) {
  row["kernel"] = joined ? joined->kernel_of.at(kernel) : kernel;
  if (!joined || !is_of_job(kernel, *joined)) return;
  const KernelReport& member = full.kernels[kernel];
  row.update({{"key", member.key}, {"rank", rank_label(joined->job.rank_of(member.run))}});
}

std::string baseline_label(const Comparison& comparison) {
  constexpr std::size_t width = 300;
  return concat(shortened(join(comparison.baseline_inputs, ", "), width),
                comparison.baseline_gpus.empty() ? "" : " on ", join(comparison.baseline_gpus, ", "));
}

}  // namespace

Json gate_json(const Report& full, const std::optional<JoinedRanks>& joined) {
  if (!full.gate) return {};
  Json rows = Json::array();
  for (const auto& [violation, ranks] : joined_rows(full.gate->violations, full, joined)) {
    Json row{{"kind", name_of(violation->ruling)},
             {"rule", rule_label(*violation)},
             {"text", violation_label(*violation)},
             {"ranks", ranks}};
    if (violation->program) {
      row["subject"] = subject_label(full, *violation->program);
    } else if (violation->kernel) {
      name_kernel(row, *violation->kernel, full, joined);
    }
    rows.push_back(std::move(row));
  }
  return {{"passed", full.gate->passed},
          {"headline", gate_headline(full)},
          {"rules", encode(full.gate->rules)},
          {"notes", full.gate->notes},
          {"rows", std::move(rows)}};
}

Json comparison_json(const Report& full, const std::optional<JoinedRanks>& joined) {
  if (!full.comparison) return {};
  const Comparison& comparison = *full.comparison;
  Json rows = Json::array();
  for (const auto& [change, ranks] : joined_rows(comparison.program_changes, full, joined)) {
    rows.push_back({{"kind", name_of(change->kind)},
                    {"subject", subject_label(full, change->part)},
                    {"text", change->summary},
                    {"before", {{"time_us", encode(change->before_us)}}},
                    {"after", {{"time_us", encode(change->after_us)}}},
                    {"ranks", ranks}});
  }
  std::map<int, OldTime> old_times;
  for (const OldTime& old : comparison.old_times) old_times[old.kernel] = old;
  for (const auto& [change, ranks] : joined_rows(comparison.changes, full, joined)) {
    Json& row = rows.emplace_back(Json{
        {"kind", name_of(change->kind)}, {"spills", change->new_spills}, {"text", change->summary}, {"ranks", ranks}});
    if (!change->kernel) {
      row["subject"] = subject_label(full, *change);
      continue;
    }
    if (const auto old = old_times.find(*change->kernel); old != old_times.end())
      row["before"] = {{"time_us", encode(old->second.time_us)}, {"predicted", old->second.predicted}};
    const KernelReport& kernel = full.kernels.at(*change->kernel);
    row["after"] = {{"time_us", encode(kernel.compared_time_us())},
                    {"predicted", kernel.observation.simulation.has_value()}};
    name_kernel(row, *change->kernel, full, joined);
  }
  return {{"headline", comparison_headline(comparison)},
          {"baseline", baseline_label(comparison)},
          {"notes", comparison.notes},
          {"rows", std::move(rows)}};
}

}  // namespace warpbound
