#include "models/findings.hpp"

#include <algorithm>

#include "models/remedies.hpp"
#include "models/strings.hpp"
#include "models/what_if.hpp"

namespace warpbound {
namespace {

Severity severity_of(double speedup) {
  constexpr double substantial = 1.2;
  return speedup >= substantial ? Severity::warning : Severity::info;
}

std::optional<std::string> location_of(const std::vector<LineStalls>& lines, const std::string& stall) {
  std::optional<std::string> location;
  double most = 0;
  for (const LineStalls& line : lines) {
    const auto reason = line.reasons.find(stall);
    if (reason != line.reasons.end() && line.share * reason->second > most) {
      most = line.share * reason->second;
      location = concat(line.file, ":", line.line);
    }
  }
  return location;
}

}  // namespace

std::vector<Finding> findings_of(const Subject& subject, const Reduction& reduction, const Assessment& assessment) {
  const Patient patient{subject, reduction, assessment};
  std::vector<Finding> findings;
  for (const auto examine : {enlarge_grid, fill_tail_wave, merge_short_blocks, fill_partial_warps, widen_loads,
                             coalesce, avoid_bank_conflicts, avoid_local_memory, stop_thrashing, converge_warps,
                             thin_out_barriers, use_single_precision}) {
    const std::optional<Remedy> remedy = examine(patient);
    if (!remedy) continue;
    const double speedup =
        speedup_of(subject, reduction.demand, remedy->demand, remedy->blocks_per_sm.value_or(subject.blocks_per_sm));
    if (speedup < kWorthwhileSpeedup) continue;
    findings.push_back({remedy->id, severity_of(speedup), remedy->message, speedup,
                        location_of(subject.observation.lines, remedy->stall)});
  }
  // Occupancy is to blame only where warps are short: a kernel that saturates a unit is healthy at any occupancy.
  const auto step = best_occupancy_step(subject, reduction.demand, assessment.occupancy);
  if (step && assessment.bottleneck.verdict == Verdict::latency) {
    findings.push_back({"occupancy", severity_of(step->speedup), step->change + ".", step->speedup});
  }
  std::stable_sort(findings.begin(), findings.end(),
                   [](const auto& a, const auto& b) { return a.speedup > b.speedup; });
  return findings;
}

}  // namespace warpbound
