#include "models/experiments.hpp"

#include <algorithm>
#include <cmath>

#include "models/solver.hpp"
#include "models/strings.hpp"
#include "models/verdict.hpp"
#include "models/what_if.hpp"
#include "models/wording.hpp"

namespace warpbound {
namespace {

// A slope of 1 means that time grows in proportion as the resource shrinks, 0 that it stays flat.
constexpr double kFollows = 0.5;
constexpr double kKneeHalfWidth = 0.2;
constexpr double kStartRateExplains = 0.9;

enum class Side { latency, sm, memory_system };

struct Slope {
  const Experiment* point;
  double value;
};

// Towards the nearest experiment that has less of `varied` and nothing else changed.
std::optional<Slope> slope_of(const std::vector<Experiment>& experiments, int Experiment::*varied,
                              int Experiment::*held) {
  const Experiment& base = experiments.front();
  const Experiment* nearest = nullptr;
  for (const Experiment& point : experiments) {
    const bool comparable = point.*held == base.*held && point.*varied < base.*varied && point.*varied > 0;
    if (comparable && point.time_us > 0 && (nearest == nullptr || point.*varied > nearest->*varied)) nearest = &point;
  }
  if (nearest == nullptr) return std::nullopt;
  return Slope{nearest,
               std::log(nearest->time_us / base.time_us) / std::log(1.0 * (base.*varied) / (nearest->*varied))};
}

std::optional<Side> side_of(const Bottleneck& bottleneck) {
  if (bottleneck.verdict == Verdict::unknown) return std::nullopt;
  if (bottleneck.verdict == Verdict::latency) return Side::latency;
  return bottleneck.verdict == Verdict::compute || bottleneck.limiter == Limiter::l1_shared ? Side::sm
                                                                                            : Side::memory_system;
}

// The busiest unit on that side, where counters tell; else what the buffers' size suggests.
Bottleneck verdict_on(Side side, const Subject& subject, const Assessment& assessment) {
  if (side == Side::latency) {
    const bool waits_for_memory = side_of(assessment.bottleneck) == Side::memory_system;
    return {.verdict = Verdict::latency,
            .limiter = waits_for_memory ? std::optional(Limiter::memory_latency) : std::nullopt};
  }
  std::optional<Unit> busiest;
  for (const Unit unit : all_of<Unit>()) {
    const bool on_side = side == Side::sm ? in_sm(unit) : in_memory_system(unit);
    if (on_side && assessment.utilization[unit] > (busiest ? assessment.utilization[*busiest] : 0.0)) busiest = unit;
  }
  if (busiest && assessment.bottleneck.basis == Basis::counters) return bound_by(*busiest);
  if (side == Side::sm) {
    return {.verdict = Verdict::compute, .evidence = {"Only counters could tell a pipe from L1 and shared memory."}};
  }
  const std::int64_t local_bytes =
      subject.observation.resources.stack_bytes.value_or(0) * subject.needs.threads * subject.wave_blocks();
  const bool fits = buffer_bytes(subject.observation) + static_cast<double>(local_bytes) <=
                        static_cast<double>(subject.profile.l2.bytes.value_or(0)) &&
                    subject.observation.timing.cache != CacheState::cold;
  Bottleneck bottleneck = bound_by(fits ? Unit::l2 : Unit::dram);
  bottleneck.evidence.push_back(concat("Its data ", fits ? "fits" : "does not fit", " in L2, which points to ",
                                       fits ? "L2" : "DRAM", "; only counters could tell the two apart."));
  return bottleneck;
}

std::string change_text(const Experiment& base, const Slope& slope) {
  return concat(speedup_text(slope.point->time_us / base.time_us), " the time (slope ", fixed_text(slope.value, 2),
                ")");
}

void add_lower_occupancy_finding(const std::vector<Experiment>& experiments, Assessment& assessment) {
  const Experiment& base = experiments.front();
  const Experiment* fastest = &base;
  for (const Experiment& point : experiments) {
    if (point.sms == base.sms && point.time_us > 0 && point.time_us < fastest->time_us) fastest = &point;
  }
  const double speedup = base.time_us / fastest->time_us;
  if (speedup < kWorthwhileSpeedup) return;
  const std::string message = concat("It was measured faster with ", plural(fastest->blocks_per_sm, "block"),
                                     " per SM: more of them evict each other's data from cache.");
  std::erase_if(assessment.findings, [](const Finding& finding) { return finding.id == "cache_thrashing"; });
  const auto place = std::find_if(assessment.findings.begin(), assessment.findings.end(),
                                  [&](const Finding& finding) { return finding.speedup < speedup; });
  assessment.findings.insert(place, {"cache_thrashing", Severity::warning, message, speedup});
}

}  // namespace

void predict_experiments(const Subject& subject, const Reduction& reduction, std::vector<Experiment>& experiments) {
  const double base_us = predicted_time_us(reduction.demand, subject.device, subject.blocks_per_sm);
  for (Experiment& experiment : experiments) {
    if (experiment.sms <= 0 || experiment.blocks_per_sm <= 0) continue;
    Ceilings fewer = subject.device;
    fewer.sms = experiment.sms;
    Demand demand = reduction.demand;
    demand.scale_sm_units(1.0 * subject.device.sms / experiment.sms);
    experiment.predicted_time_us =
        scaled_time_us(subject, reduction, base_us / predicted_time_us(demand, fewer, experiment.blocks_per_sm));
  }
}

void apply_experiments(const Subject& subject, Assessment& assessment) {
  const std::vector<Experiment>& experiments = subject.observation.experiments;
  if (experiments.empty() || experiments.front().time_us <= 0) return;
  const Experiment& base = experiments.front();
  Bottleneck& modelled = assessment.bottleneck;
  const auto by_blocks = slope_of(experiments, &Experiment::blocks_per_sm, &Experiment::sms);
  const auto by_sms = slope_of(experiments, &Experiment::sms, &Experiment::blocks_per_sm);
  add_lower_occupancy_finding(experiments, assessment);

  std::vector<std::string> evidence;
  if (by_blocks) {
    evidence.push_back(concat("With ", by_blocks->point->blocks_per_sm, " of ", plural(base.blocks_per_sm, "block"),
                              " per SM it takes ", change_text(base, *by_blocks), "."));
  }
  if (by_sms) {
    evidence.push_back(
        concat("On ", by_sms->point->sms, " of ", base.sms, " SMs it takes ", change_text(base, *by_sms), "."));
  }

  const bool lone_blocks = subject.blocks < 2 * std::int64_t{subject.device.sms};
  const double start_us = static_cast<double>(subject.blocks) / subject.device.block_starts_per_us;
  std::optional<Side> side;
  std::optional<Limiter> latency_limiter;
  double deciding_slope = 0;
  if (by_blocks && !lone_blocks && by_blocks->value >= kFollows) {
    side = Side::latency;
    deciding_slope = by_blocks->value;
  } else if (start_us >= kStartRateExplains * base.time_us) {
    side = Side::latency;
    latency_limiter = Limiter::block_launch;
    evidence.push_back(concat("Starting its blocks takes ", time_text(start_us), " by itself."));
  } else if (by_sms && by_blocks && !lone_blocks) {
    side = by_sms->value >= kFollows ? Side::sm : Side::memory_system;
    deciding_slope =
        side == Side::sm ? std::max(by_blocks->value, 1 - by_sms->value) : std::max(by_blocks->value, by_sms->value);
  } else if (by_sms && by_sms->value < kFollows) {
    // SMs have room to spare. Either the memory system is the limit, or the grid never filled them.
    side = lone_blocks && side_of(modelled) != Side::memory_system ? Side::latency : Side::memory_system;
    if (side == Side::latency) latency_limiter = Limiter::small_grid;
  }
  if (!side) {
    evidence.emplace_back(by_sms ? "The experiments cannot decide: with one block on an SM, there is none to take away."
                                 : "The experiments cannot decide without the one on fewer SMs.");
    modelled.evidence.insert(modelled.evidence.end(), evidence.begin(), evidence.end());
    return;
  }

  const bool agrees = side == side_of(modelled);
  Bottleneck proven = agrees ? modelled : verdict_on(*side, subject, assessment);
  if (latency_limiter) proven.limiter = latency_limiter;
  if (!agrees && modelled.verdict != Verdict::unknown) {
    evidence.push_back(concat("The model said ", name_of(modelled.verdict), "-bound",
                              modelled.limiter ? concat(" (", limiter_phrase(*modelled.limiter), ")") : "",
                              ". The experiments contradict it, and they win: distrust its predictions here."));
  }
  proven.evidence.insert(proven.evidence.begin(), evidence.begin(), evidence.end());
  proven.basis = Basis::experiment;
  proven.confidence = std::abs(deciding_slope - kFollows) < kKneeHalfWidth ? Confidence::medium : Confidence::high;
  modelled = proven;
}

}  // namespace warpbound
