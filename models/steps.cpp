#include "models/steps.hpp"

#include <algorithm>

#include "models/advice/authors.hpp"
#include "models/advice/floor.hpp"
#include "models/advice/gains.hpp"
#include "models/advice/kernel_kind.hpp"
#include "models/advice/tile_plan.hpp"
#include "models/base/strings.hpp"
#include "models/wording/experiment_text.hpp"
#include "models/wording/finding_table.hpp"
#include "models/wording/occupancy_text.hpp"
#include "models/wording/what_if_text.hpp"

namespace warpbound {
namespace {

std::optional<std::string> occupancy_advice(const Evidence& evidence, const Conclusion& chosen, bool trusts_model,
                                            const Assessment& assessment) {
  const Occupancy& occupancy = assessment.occupancy;
  const Workload& workload = evidence.solution->workload;
  const Demand& demand = evidence.solution->estimate.demand;
  if (evidence.guesses_occupancy || workload.observation.resources.debug_build) return std::nullopt;
  if (const ExperimentResult* experiments = evidence.experiments) {
    if (experiments->faster) return std::nullopt;  // A finding says to go the other way.
    if (experiments->by_blocks && rules_out(evidence, chosen, Side::latency) && occupancy.theoretical < 1.0)
      return occupancy_gains_nothing_sentence();
  }
  if (!trusts_model) return std::nullopt;
  const auto step = find_more_blocks(workload, demand, occupancy);
  const std::optional<TilePlan> plan = TilePlan::of({workload, evidence.solution->estimate, assessment});
  if (step && plan && !plan->with_room_for(step->blocks_per_sm))
    return advice_sentence({OccupancyOutlook::Reason::spills_cost_the_gain, step->speedup});
  return step ? advice_sentence(*step, workload) : advice_sentence(occupancy_outlook(workload, demand, occupancy));
}

std::optional<Finding> finding_of(FindingId id, const Recommendation& recommendation, const FindingContext& context,
                                  std::optional<double> floor) {
  if (!recommendation.message) return std::nullopt;
  const std::optional<Gain> gain = gain_of(context, recommendation.fix, floor);
  if (!gain) return std::nullopt;
  Finding finding{id, gain->severity, *recommendation.message, gain->speedup};
  finding.changes_results = recommendation.changes_results;
  if (recommendation.fix.change != Suggestion{}) finding.change = recommendation.fix.change;
  if (gain->line != nullptr) finding.location = concat(gain->line->file, ":", gain->line->line);
  if (const SimulatedLine* line = gain->simulated_line) {
    finding.location = concat(line->file, ":", line->line);
    finding.blamed = {line->file, line->line, line->source};
  }
  return finding;
}

}  // namespace

Occupancy occupancy_of(const Observation& observation, const Architecture& arch, std::optional<int> sm_count) {
  OccupancyFacts facts = calculate_occupancy(observation, arch, sm_count);
  if (author_of(observation) == Author::triton)
    std::erase(facts.provisos, Proviso::shared_opt_in);  // It opts in itself.
  return worded(std::move(facts), arch);
}

void add_cliff_at_other_block_sizes(const Observation& observation, const Architecture& arch, Occupancy& occupancy) {
  auto found = find_cliff_at_other_size(observation, arch, occupancy);
  if (!found) return;
  found->cliff.message = cliff_sentence(*found);
  std::erase_if(occupancy.cliffs, is_register_gain);
  occupancy.cliffs.insert(occupancy.cliffs.begin(), std::move(found->cliff));
}

WhatIf what_if_of(const Evidence& evidence, const Decision& decision, const Assessment& assessment,
                  const std::vector<DeviceProfile>& other_devices) {
  const Solution& solution = *evidence.solution;
  const Conclusion& chosen = decision.chosen;
  const bool trusts_model =
      decision.without_experiments.source == VerdictSource::solver && (!chosen.side || chosen.agrees_with_model);
  WhatIf what_if = trusts_model ? predict_what_if(solution.workload, solution.estimate, other_devices) : WhatIf{};
  const auto is_refuted = [&](int Experiment::*varied) {
    return evidence.experiments != nullptr &&
           !were_foreseen(evidence.observation.experiments, assessment.predicted_experiments_us, varied);
  };
  if (is_refuted(&Experiment::sms)) what_if.sms.clear();
  if (is_refuted(&Experiment::blocks_per_sm) || evidence.guesses_occupancy) what_if.occupancy.clear();
  what_if.advice = occupancy_advice(evidence, chosen, trusts_model, assessment);
  return what_if;
}

Prospects prospects_of(const Evidence& evidence, const Decision& decision, const Assessment& assessment) {
  // A debug build's faults are the compiler's, and a collective's launch is its library's choice.
  if (evidence.observation.resources.debug_build || evidence.is_collective) return {};
  std::vector<Finding> findings;
  const ExperimentResult* experiments = evidence.experiments;
  const bool is_faster_with_fewer_blocks = experiments != nullptr && experiments->faster;
  if (is_faster_with_fewer_blocks) {
    findings.push_back({FindingId::cache_thrashing, Severity::warning, faster_sentence(*experiments->faster),
                        experiments->base.time_us / experiments->faster->time_us});
  }
  const FindingContext context{evidence.solution->workload, evidence.solution->estimate, assessment};
  const bool trusts_figures = !evidence.has_impossible_figures && !evidence.has_made_up_input;
  if (decision.without_experiments.source != VerdictSource::solver) {
    if (trusts_figures) std::ranges::move(findings_in(evidence.observation), std::back_inserter(findings));
    return {findings};
  }

  std::vector<std::pair<FindingId, Recommendation>> faults;
  std::vector<Fix> fixes;
  for (const AdviceRule& rule : advice_rules()) {
    const bool blames_made_up_input = rule.shown_by == ShownBy::run && evidence.has_made_up_input;
    std::optional<Recommendation> recommendation = blames_made_up_input ? std::nullopt : rule.check(context);
    if (!recommendation) continue;
    fixes.push_back(recommendation->fix);
    const bool was_measured = rule.id == FindingId::cache_thrashing && is_faster_with_fewer_blocks;
    const bool is_ruled_out = rule.relieved && rules_out(evidence, decision.chosen, *rule.relieved);
    if (!was_measured && !is_ruled_out) faults.emplace_back(rule.id, std::move(*recommendation));
  }
  std::optional<double> floor = trusts_figures ? floor_us(context, fixes) : std::nullopt;
  // A time that was measured is no lower than the floor.
  if (floor && is_faster_with_fewer_blocks)
    floor = std::min(*floor, scaled_time_us(context.workload, context.estimate, findings.front().speedup.value_or(1)));
  for (const auto& [id, recommendation] : faults) {
    std::optional<Finding> finding = finding_of(id, recommendation, context, floor);
    if (finding && recommendation.fix.comes_first) return {{std::move(*finding)}, floor};
    if (finding) findings.push_back(std::move(*finding));
  }
  std::ranges::stable_sort(findings, std::greater(), &Finding::speedup);
  // Two faults may have the same further stages as their cure, which is then given once.
  const auto adds_stages = [](const Finding& one) { return one.change && one.change->num_stages; };
  for (auto kept = findings.begin(); kept != findings.end(); ++kept) {
    const auto repeats = [&](const Finding& other) { return adds_stages(other) && other.change == kept->change; };
    findings.erase(std::remove_if(kept + 1, findings.end(), repeats), findings.end());
  }
  // The tensor cores need tiles even more than the FP32 pipe does, so those come first.
  const bool has_tiles = has_dot(context.workload) || std::ranges::count(findings, FindingId::reuse, &Finding::id) == 0;
  if (auto hint = has_tiles && trusts_figures ? tensor_cores_finding(context) : std::nullopt) findings.push_back(*hint);
  return {findings, floor};
}

std::optional<std::string> stop_of(const Evidence& evidence, const Assessment& assessment) {
  const Workload& workload = evidence.solution->workload;
  if (evidence.has_impossible_figures || workload.observation.resources.debug_build ||
      !has_nothing_to_gain({workload, evidence.solution->estimate, assessment}))
    return std::nullopt;
  return stop_sentence(workload, assessment.bottleneck.limiter.value_or(Limiter::issue),
                       time_over_floor({workload, evidence.solution->estimate, assessment}).value_or(1));
}

std::vector<Finding> warnings_of(const Workload& workload, const Bottleneck& bottleneck,
                                 const std::vector<Impossibility>& impossibilities) {
  std::vector<Finding> findings;
  for (const WarningRule& rule : warning_rules()) {
    for (std::string& sentence : rule.check({workload, bottleneck, impossibilities}))
      findings.push_back({rule.id, rule.severity, std::move(sentence)});
  }
  return findings;
}

}  // namespace warpbound
