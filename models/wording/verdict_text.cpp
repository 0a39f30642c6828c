#include "models/wording/verdict_text.hpp"

#include <algorithm>

#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"
#include "models/wording/doubt_text.hpp"
#include "models/wording/labels.hpp"

namespace warpbound {
namespace {

std::string share_text(const Subject& subject, const Reduction& reduction, Unit unit) {
  const double busy_us = reduction.counted_busy_us[unit].value_or(0);
  const bool is_whole_sm = unit == Unit::issue && !reduction.knows_pipes;
  return concat(is_whole_sm                                    ? "the SM"
                : unit == Unit::fp32 && leans_on_fp16(subject) ? "the FP16 pipe"
                                                               : unit_label(unit),
                reduction.basis == Basis::description ? " would run" : " runs", " at ",
                percent_text(std::min(1.0, busy_us / reduction.time_us)), " of its ceiling");
}

std::vector<std::string> saturation_evidence(const VerdictFacts& facts, const Subject& subject,
                                             const Reduction& reduction, const LittlesLaw& law) {
  if (facts.unit == Unit::block_start) {
    return {concat("Starting ", plural(subject.blocks, "block"), " at ",
                   number_text(subject.device.block_starts_per_us), " per microsecond takes ",
                   time_text(reduction.counted_busy_us[facts.unit].value_or(0)), " by itself.")};
  }
  if (facts.is_held_by_several) {
    return {concat("No pipe is full, but together they hold it back. Of them, ",
                   share_text(subject, reduction, facts.unit), ".")};
  }
  if (facts.unit == Unit::l2 && reduction.demand.is_held_by_atomics()) {
    return {"Atomics collide: the one slice of L2 that serves their addresses is the limit."};
  }
  std::vector<std::string> evidence{
      concat("The busiest unit is the limit: ", share_text(subject, reduction, facts.unit), ".")};
  if (facts.has_hidden_queue) {
    evidence.push_back(concat(law.latency_cycles ? concat("Loads take ", number_text(*law.latency_cycles), " cycles")
                                                 : "Warps wait for memory",
                              ", far longer than when idle: its queue is full. This access pattern gets less than the "
                              "streaming ceiling."));
  }
  if (!facts.bottleneck.limiter) evidence.emplace_back("Which pipe it is was not counted.");
  return evidence;
}

std::vector<std::string> latency_evidence(const VerdictFacts& facts, const Subject& subject, const Reduction& reduction,
                                          const LittlesLaw& law) {
  if (facts.is_tiny) return {"The launch is too short to saturate anything: most of it is starting and ending."};
  const Demand& demand = reduction.demand;
  const std::optional<Limiter> limiter = facts.bottleneck.limiter;
  std::vector<std::string> evidence;
  if (reduction.counted_busy_us[facts.unit])
    evidence.push_back(concat("No unit is saturated: at most, ", share_text(subject, reduction, facts.unit), "."));
  if (limiter == Limiter::small_grid) {
    evidence.push_back(concat("The grid has ", plural(subject.blocks, "block"), "; the GPU holds ",
                              subject.observation.resources.registers ? "" : "at least ",
                              count_text(subject.wave_blocks()), " at once."));
  } else if (limiter == Limiter::memory_latency && law.bytes_in_flight_per_sm && law.bytes_needed_per_sm) {
    evidence.push_back(concat("Each SM keeps ", bytes_text(*law.bytes_in_flight_per_sm),
                              " of reads in flight; saturating DRAM takes ", bytes_text(*law.bytes_needed_per_sm),
                              "."));
  } else if (reduction.knows_waits) {
    evidence.push_back(concat("With nothing queueing, a block spends ", percent_text(demand.memory_wait),
                              " of its life on memory, ", percent_text(demand.barrier_wait), " at barriers and ",
                              percent_text(demand.turnaround), " being replaced; the rest is dependent instructions."));
  }
  return evidence;
}

}  // namespace

Bottleneck worded(const VerdictFacts& facts, const Subject& subject, const Reduction& reduction,
                  const LittlesLaw& law) {
  Bottleneck bottleneck = facts.bottleneck;
  std::vector<std::string>& evidence = bottleneck.evidence;
  const bool is_known = bottleneck.verdict != Verdict::unknown;
  if (is_known)
    evidence = (facts.is_saturated ? saturation_evidence : latency_evidence)(facts, subject, reduction, law);
  evidence.insert(evidence.end(), reduction.caveats.begin(), reduction.caveats.end());
  if (facts.bytes_that_fit_l2) {
    evidence.push_back(concat("Its ", bytes_text(*facts.bytes_that_fit_l2),
                              " fit in L2. In a program that finds them there, it may never reach DRAM."));
  }
  if (facts.is_at_knee) evidence.emplace_back("It is near the knee, where no one limit explains the time.");
  const ProfileSource source = subject.profile.source;
  if (is_known && (source == ProfileSource::data_sheet || source == ProfileSource::attributes)) {
    evidence.emplace_back(
        "This GPU is not calibrated: its ceilings, latencies and bytes needed are estimates from its specifications.");
  }
  return bottleneck;
}

Bottleneck worded(const BareVerdict& bare) {
  Bottleneck bottleneck = bare.bottleneck;
  std::vector<std::string>& evidence = bottleneck.evidence;
  const std::string share = percent_text(bare.share);
  if (bottleneck.verdict == Verdict::unknown || bottleneck.verdict == Verdict::latency) {
    evidence.push_back(concat("No unit that was counted is saturated: the busiest runs at ", share, "."));
  } else if (bottleneck.limiter) {
    evidence.push_back(concat("The busiest unit is the limit: ",
                              bottleneck.limiter == Limiter::fp16 ? "the FP16 pipe" : unit_label(*bare.unit),
                              " runs at ", share, " of its ceiling."));
  } else {
    evidence.push_back(concat(bottleneck.verdict == Verdict::compute ? "The SM" : "The memory system", " runs at ",
                              share, " of its peak. Which of its parts does was not counted."));
  }
  for (const Doubt doubt : bare.doubts) {
    if (doubt != Doubt::collisions_inferred) evidence.push_back(half_rate_sentence(doubt));
  }
  evidence.emplace_back(
      "This rests on shares of peak alone. Predictions need the GPU, the launch's shape and time, and the share of "
      "each unit.");
  return bottleneck;
}

}  // namespace warpbound
