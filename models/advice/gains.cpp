#include "models/advice/gains.hpp"

#include "models/advice/floor.hpp"
#include "models/advice/sanity.hpp"
#include "models/queueing/what_if.hpp"

#include <algorithm>

namespace warpbound {
namespace {

const LineStalls* most_stalled(const std::vector<LineStalls>& lines, const std::string& stall) {
  const LineStalls* found = nullptr;
  double most = 0;
  for (const LineStalls& line : lines) {
    const auto reason = line.reasons.find(stall);
    if (reason != line.reasons.end() && line.share * reason->second > most) {
      most = line.share * reason->second;
      found = &line;
    }
  }
  return found;
}

// A simulated lifetime is often this much too short. That hardly matters behind a full unit, but does at the knee.
bool is_near_only_if_exact(const FindingContext& context) {
  constexpr double longer = 1.15;
  if (!context.workload.observation.simulation) return false;
  Fix slower{context.demand()};
  slower.demand.block_us *= longer;
  return time_over_floor(context).value_or(1) / speedup_of(context, slower) > kNearTheFloor;
}

bool rests_on_a_guess(const FindingContext& context) {
  // A simulation can only guess where ptxas spills.
  const Observation& observation = context.workload.observation;
  const bool guesses_spills =
      observation.simulation && has_all_registers(context.workload) && observation.resources.stack_bytes > 0;
  // The floor counts every integer instruction, though one intrinsic often does the work of many.
  const bool counts_integers = context.assessment.bottleneck.limiter == Limiter::integer;
  return guesses_spills || counts_integers || is_near_only_if_exact(context) || ran_on_made_up_input(observation) ||
         std::ranges::count(context.estimate.doubts, Doubt::sums_taken_as_fp32) > 0;
}

}  // namespace

std::optional<double> time_over_floor(const FindingContext& context) {
  const std::optional<double> floor = context.assessment.floor_us;
  return floor ? std::optional(scaled_time_us(context.workload, context.estimate, 1) / *floor) : std::nullopt;
}

bool has_nothing_to_gain(const FindingContext& context) {
  const Assessment& assessment = context.assessment;

  return time_over_floor(context).value_or(kNearTheFloor) < kNearTheFloor &&
         assessment.bottleneck.verdict != Verdict::latency && assessment.bottleneck.shares && !assessment.has_gain() &&
         !rests_on_a_guess(context);
}

std::optional<Gain> gain_of(const FindingContext& context, const Fix& fix, std::optional<double> floor_us) {
  constexpr double substantial = 1.2;
  const Workload& workload = context.workload;
  const double solved = speedup_of(context, fix);
  const double to_floor = floor_us ? scaled_time_us(workload, context.estimate, 1) / *floor_us : solved;
  const double speedup = std::min({solved, to_floor, fix.most_speedup.value_or(solved)});
  if (!(speedup >= kWorthwhileSpeedup)) return std::nullopt;
  const std::optional<Simulation>& simulation = workload.observation.simulation;
  return Gain{speedup, speedup >= substantial ? Severity::warning : Severity::info,
              most_stalled(workload.observation.lines, fix.stall),
              simulation && fix.cost ? simulation->costliest(*fix.cost) : nullptr};
}

}  // namespace warpbound
