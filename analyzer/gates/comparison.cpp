#include "analyzer/gates/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "analyzer/gates/comparability.hpp"
#include "analyzer/gates/launch_sets.hpp"
#include "analyzer/gates/program_comparison.hpp"
#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"
#include "models/kernels/kernel_figures.hpp"
#include "models/kernels/kernel_identity.hpp"
#include "models/wording/labels.hpp"

namespace warpbound {
namespace {

using Figure = std::optional<double>;

// A simulation has no noise, but less than this would print as 0%.
constexpr double kLeastSimulatedChange = 0.005;

// Launches that spread by more than this are not all doing the same, or share the GPU.
constexpr double kWideSpread = 0.5;

// Vector loads and register tiles take a thread's work up to about this many elements.
constexpr double kMostCoarsening = 16;
// No loop over the grid makes up for this factor.
constexpr double kMostRegridding = 1000;
// From this factor on, a time has followed the launch's size, and a gain is clearer as a factor than in percent.
constexpr double kLargeFactor = 2;

struct Cause {
  std::string_view name;
  std::string_view label;
  std::string_view unit;
  Figure (*of)(const KernelReport&);
};

Figure volume_of(const std::optional<Dim3>& size) { return size ? Figure(volume(*size)) : std::nullopt; }

constexpr std::array<Cause, 9> kCauses{{
    {"registers", "registers", "", [](const KernelReport& k) -> Figure { return k.observation.resources.registers; }},
    {"shared_bytes", "shared memory", " bytes", shared_bytes_of},
    {"spill_store_bytes", "spills", " bytes", spill_bytes_of},
    {"spill_load_bytes", "spill loads", " bytes",
     [](const KernelReport& k) -> Figure { return k.observation.resources.spill_load_bytes; }},
    {kSpillInstructions, "spill instructions", "", spill_instructions_of},
    {"stack_bytes", "stack", " bytes",
     [](const KernelReport& k) -> Figure { return k.observation.resources.stack_bytes; }},
    {"barriers", "barriers", "", [](const KernelReport& k) -> Figure { return k.observation.resources.barriers; }},
    {"block_size", "block", " threads", [](const KernelReport& k) { return volume_of(k.observation.launch.block); }},
    {"grid_size", "grid", " blocks", [](const KernelReport& k) { return volume_of(k.observation.launch.grid); }},
}};

bool differ(Figure before, Figure after) { return before && after && before != after; }

std::vector<std::string> causes_of(const KernelPair& pair, Change& change) {
  std::vector<std::string> causes;
  const Observation &old_name = pair.before.observation, &new_name = pair.after.observation;
  if (old_name.name != new_name.name && name_without_signature(old_name) != name_without_signature(new_name))
    causes.push_back("in place of " + kernel_label(pair.before.observation));
  const auto &old_arch = pair.before.observation.arch, &new_arch = pair.after.observation.arch;
  if (old_arch && new_arch && old_arch != new_arch) causes.push_back(concat(*old_arch, " to ", *new_arch));
  const Resources &then = pair.before.observation.resources, &now = pair.after.observation.resources;
  for (const Cause& cause : kCauses) {
    const Figure before = cause.of(pair.before);
    const Figure after = cause.of(pair.after);
    if (!differ(before, after)) continue;
    change.figures.push_back({std::string(cause.name), *before, *after});
    // The bytes stored say it best.
    const bool is_detail = cause.name == "spill_load_bytes" || cause.name == kSpillInstructions;
    if (is_detail && differ(spill_bytes_of(pair.before), spill_bytes_of(pair.after))) continue;
    const bool in_callees =
        cause.name == "spill_store_bytes" && (then.callee_spill_bytes > 0 || now.callee_spill_bytes > 0);
    causes.push_back(concat(cause.label, in_callees ? " with its callees' " : " ", number_text(*before), " to ",
                            number_text(*after), cause.unit));
  }
  if (then.unbounded_stack != now.unbounded_stack)
    causes.emplace_back(now.unbounded_stack ? "the stack is now unbounded" : "the stack is now bounded");
  if (now.tensor_memory && !then.tensor_memory) causes.emplace_back("it now uses tensor memory");
  return causes;
}

std::optional<std::string> occupancy_effect(const KernelPair& pair, Change& change) {
  if (!pair.lost_blocks()) return std::nullopt;
  const Occupancy& before = pair.before.assessment.occupancy;
  const Occupancy& after = pair.after.assessment.occupancy;
  if (before.warps_per_sm == after.warps_per_sm) return std::nullopt;
  change.figures.push_back({"occupancy", *before.theoretical, *after.theoretical});
  if (block_size_of(pair.before) != block_size_of(pair.after)) {
    return concat(plural(*before.warps_per_sm, "warp"), " per SM to ", *after.warps_per_sm,
                  after.assumed_block_size ? " at the best block size" : "");
  }
  change.figures.push_back({"blocks_per_sm", 1.0 * *before.blocks_per_sm, 1.0 * *after.blocks_per_sm});
  return concat(plural(*before.blocks_per_sm, "block"), " to ", *after.blocks_per_sm);
}

bool verdict_changed(const Bottleneck& before, const Bottleneck& after) {
  if (before.verdict == Verdict::unknown || after.verdict == Verdict::unknown) return false;
  return before.verdict != after.verdict || (before.limiter && after.limiter && before.limiter != after.limiter);
}

std::string verdict_effect(const Bottleneck& before, const Bottleneck& after) {
  std::string now = concat(name_of(after.verdict), "-bound");
  if (!verdict_changed(before, after)) return now;
  if (before.verdict != after.verdict) return concat(name_of(before.verdict), "-bound to ", now);
  return concat(now, " (now ", limiter_phrase(*after.limiter), ")");
}

// Returns the measured slowdown if it stands out from the noise, or the predicted one if nothing was measured.
double add_time_effect(const KernelPair& pair, Change& change, std::vector<std::string>& effects) {
  if (!pair.compares_times ||
      pair.before.observation.simulation.has_value() != pair.after.observation.simulation.has_value())
    return 0;
  if (const Figure slowdown = pair.slowdown(); slowdown && !pair.is_simulated()) {
    if (std::abs(*slowdown) <= kRunToRunDrift + pair.noise()) return 0;
    change.figures.push_back({"time_us", *pair.before.observation.time_us, *pair.after.observation.time_us});
    // "25% faster" is read both as a rate and as a time.
    if (*slowdown < 0)
      effects.push_back(
          concat(time_text(*pair.before.observation.time_us), " to ", time_text(*pair.after.observation.time_us)));
    effects.push_back(pace_text(*slowdown) + (std::abs(*slowdown) <= kRunToRunDrift + pair.spread()
                                                  ? concat(" (with a spread of ", percent_text(pair.spread()), ")")
                                                  : ""));
    return *slowdown;
  }
  const Figure before = pair.before.assessment.predicted_time_us;
  const Figure after = pair.after.assessment.predicted_time_us;
  if (!(before > 0.0 && after > 0.0) ||
      std::abs(*after / *before - 1) <= (pair.is_simulated() ? kLeastSimulatedChange : kRunToRunDrift))
    return 0;
  change.figures.push_back({"predicted_time_us", *before, *after});
  effects.push_back("predicted " + pace_text(*after / *before - 1));
  return *after / *before - 1;
}

bool grew(Figure before, Figure after) { return before && after && *after > *before; }

// This looks only at what became worse, whatever else improved.
std::vector<std::string> costs_of(const KernelPair& pair) {
  const Resources &then = pair.before.observation.resources, &now = pair.after.observation.resources;
  std::vector<std::string> costs;
  if (pair.spills_more()) costs.emplace_back("new spills");
  if (now.unbounded_stack && !then.unbounded_stack) {
    costs.emplace_back("an unbounded stack");
  } else if (costs.empty() && grew(then.stack_bytes, now.stack_bytes)) {
    costs.emplace_back(now.spill_store_bytes ? "more stack" : "more stack, which may hold new spills");
  }
  if (pair.lost_blocks() > 0.0) costs.emplace_back("less occupancy");
  if (grew(then.registers, now.registers)) costs.emplace_back("more registers");
  if (grew(shared_bytes_of(pair.before), shared_bytes_of(pair.after))) costs.emplace_back("more shared memory");
  return costs;
}

// The time decides, because some kernels are faster when they spill, or with fewer blocks.
ChangeKind kind_of(const KernelPair& pair, double slowdown) {
  const bool ran = !launch_failure_of(pair.before);
  const bool runs = !launch_failure_of(pair.after);
  if (ran != runs) return runs ? ChangeKind::better : ChangeKind::worse;
  if (slowdown != 0) return slowdown > 0 ? ChangeKind::worse : ChangeKind::better;
  const double lost = pair.lost_blocks().value_or(0);
  const Figure before = spill_bytes_of(pair.before);
  const Figure after = spill_bytes_of(pair.after);
  const double spilled = before && after ? *after - *before : 0;
  const bool now_unbounded =
      pair.after.observation.resources.unbounded_stack && !pair.before.observation.resources.unbounded_stack;
  if (lost > 0 || pair.spills_more() || now_unbounded) return ChangeKind::worse;
  return lost < 0 || spilled < 0 ? ChangeKind::better : ChangeKind::changed;
}

std::string outline_of(const KernelReport& kernel) {
  std::vector<std::string> parts;
  if (const auto registers = kernel.observation.resources.registers) parts.push_back(plural(*registers, "register"));
  if (spill_bytes_of(kernel) > 0.0) parts.push_back(number_text(*spill_bytes_of(kernel)) + " bytes of spills");
  if (knows_occupancy(kernel)) parts.push_back(percent_text(*kernel.assessment.occupancy.theoretical) + " occupancy");
  if (kernel.observation.time_us) parts.push_back(time_text(*kernel.observation.time_us));
  return join(parts, ", ");
}

void name_baseline(const Report& baseline, Comparison& comparison) {
  std::set<std::string> inputs, gpus;
  for (const Run& run : baseline.runs) {
    if (run.input) inputs.insert(*run.input);
    gpus.insert(run.gpus.begin(), run.gpus.end());
  }
  if (gpus.empty()) {
    for (const DeviceProfile& device : baseline.devices) gpus.insert(device.display_name);
  }
  comparison.baseline_inputs.assign(inputs.begin(), inputs.end());
  comparison.baseline_gpus.assign(gpus.begin(), gpus.end());
}

// A set's verdict goes to the row that gained most time, unless one of its rows says as much already.
void add_set(const LaunchSet& set, const std::vector<const KernelReport*>& partners,
             std::vector<std::optional<Change>>& changes) {
  const bool is_worse = set.time_us > set.most_expected_us;
  const double expected_us = is_worse ? set.most_expected_us : set.least_expected_us;
  const double moved_us = is_worse ? set.time_us - expected_us : expected_us - set.time_us;
  if (set.is_guess || moved_us <= kRunToRunDrift * expected_us + set.noise_us) return;
  const ChangeKind kind = is_worse ? ChangeKind::worse : ChangeKind::better;
  const auto says_so = [&](int row) {
    const auto is_time = [](const FigureChange& figure) { return figure.name.ends_with("time_us"); };
    return changes[row] && changes[row]->kind == kind && std::ranges::any_of(changes[row]->figures, is_time);
  };
  if (std::ranges::any_of(set.rows, says_so)) return;
  const int row = set.rows.front();
  Change change = changes[row].value_or(Change{});
  if (partners[row] != nullptr) change.baseline_key = partners[row]->key;
  // A gain of the whole does not clear a row that is worse by itself.
  if (change.kind != ChangeKind::worse) change.kind = kind;
  change.summary +=
      concat(change.summary.empty() ? "" : "; ", set.summary, ": ", pace_text(set.time_us / expected_us - 1));
  change.figures.push_back({"total_time_us", expected_us, set.time_us});
  changes[row] = std::move(change);
}

}  // namespace

bool may_be_same_work(double thread_ratio, double time_ratio) {
  if (!(thread_ratio > 0 && std::isfinite(thread_ratio))) return true;
  if (thread_ratio < 1) return may_be_same_work(1 / thread_ratio, 1 / time_ratio);
  return thread_ratio <= kMostCoarsening || (thread_ratio <= kMostRegridding && time_ratio < kLargeFactor);
}

std::string pace_text(double slowdown) {
  if (slowdown > 0) return percent_text(slowdown) + " slower";
  const double factor = 1 / (1 + slowdown);
  return (factor < kLargeFactor ? percent_text(factor - 1) : speedup_text(factor)) + " faster";
}

bool KernelPair::is_like_work() const {
  const DeclaredWork &then = before.observation.declared, &now = after.observation.declared;
  if ((then.bytes > 0.0 || then.flops > 0.0) && then.bytes == now.bytes && then.flops == now.flops) return true;
  const auto time_us = [](const KernelReport& kernel) {
    return kernel.observation.time_us ? kernel.observation.time_us : kernel.assessment.predicted_time_us;
  };
  if (!(time_us(before) > 0.0 && time_us(after) > 0.0)) return true;
  return may_be_same_work(threads_of(after.observation) / threads_of(before.observation),
                          *time_us(after) / *time_us(before));
}

std::optional<double> KernelPair::lost_blocks() const {
  const bool same_footing = before.observation.launch.block.has_value() == after.observation.launch.block.has_value();
  if (!same_footing || !knows_occupancy(before) || !knows_occupancy(after)) return std::nullopt;
  const double warps = *before.assessment.occupancy.warps_per_sm - *after.assessment.occupancy.warps_per_sm;
  const double blocks = warps / std::ceil(block_size_of(after).value_or(kWarpSize) / kWarpSize);
  return blocks > 0 ? std::ceil(blocks) : std::floor(blocks);
}

std::optional<double> KernelPair::slowdown() const {
  const Figure old_us = before.compared_time_us(), new_us = after.compared_time_us();
  if (!compares_times || !(old_us > 0.0 && new_us > 0.0) ||
      before.observation.simulation.has_value() != after.observation.simulation.has_value())
    return std::nullopt;
  return *new_us / *old_us - 1;
}

double KernelPair::spread() const {
  return (before.observation.timing.spread.value_or(0) + after.observation.timing.spread.value_or(0)) / 2;
}

double KernelPair::noise() const { return std::min(spread(), kMostNoise); }

// Many launches fix a median however they spread.
bool KernelPair::is_too_noisy() const {
  const auto is_loose = [](const Timing& timing) {
    const double launches = static_cast<double>(std::max<std::int64_t>(1, timing.timed_launches()));
    return timing.spread > kWideSpread && *timing.spread / std::sqrt(launches) > kMostNoise;
  };
  return is_loose(before.observation.timing) || is_loose(after.observation.timing);
}

bool KernelPair::spills_more() const {
  const Figure old_bytes = spill_bytes_of(before), new_bytes = spill_bytes_of(after);
  if (old_bytes && new_bytes) return *new_bytes > *old_bytes;
  return grew(spill_instructions_of(before), spill_instructions_of(after));
}

std::optional<Change> change_of(const KernelPair& pair) {
  Change change{.baseline_key = pair.before.key};
  const std::vector<std::string> causes = causes_of(pair, change);
  std::vector<std::string> effects;
  if (auto effect = occupancy_effect(pair, change)) effects.push_back(std::move(*effect));
  const auto failure = launch_failure_of(pair.after);
  if (failure.has_value() != launch_failure_of(pair.before).has_value())
    effects.push_back(failure.value_or("launches now"));

  const auto verdict_place = std::ssize(effects);
  const double slowdown = add_time_effect(pair, change, effects);
  const Bottleneck& before = pair.before.assessment.bottleneck;
  const Bottleneck& after = pair.after.assessment.bottleneck;
  if (causes.empty() && effects.empty() && !verdict_changed(before, after)) return std::nullopt;
  if (after.verdict != Verdict::unknown) effects.insert(effects.begin() + verdict_place, verdict_effect(before, after));
  if (pair.slowdown() && slowdown == 0)
    effects.emplace_back(pair.is_simulated() ? "the same predicted time" : "time within the noise");

  change.kind = kind_of(pair, slowdown);
  change.summary = concat(join(causes, ", "), causes.empty() || effects.empty() ? "" : ": ", join(effects, ", "));
  change.new_spills = pair.spills_more();
  if (const auto costs = costs_of(pair); change.kind == ChangeKind::better && !costs.empty())
    change.summary += concat("; but with ", join(costs, ", "));
  return change;
}

Comparison compare(const Report& baseline, const Report& report, const std::vector<const KernelReport*>& partners) {
  Comparison comparison;
  name_baseline(baseline, comparison);
  const LaunchSets sets = launch_sets(baseline, report, partners);
  std::vector<std::optional<Change>> changes(report.kernels.size());
  for (int index = 0; index < std::ssize(report.kernels); ++index) {
    const KernelReport& kernel = report.kernels[index];
    const KernelReport* before = partners[index];
    if (before == nullptr) {
      if (!sets.of_a_kept_shape.contains(&kernel))
        changes[index] = Change{.kind = ChangeKind::added, .summary = outline_of(kernel)};
      continue;
    }
    const KernelPair pair{*before, kernel, !sets.untimed.contains(&kernel)};
    changes[index] = change_of(pair);
    const Figure measured = before->observation.time_us;
    if (const Figure old_us = measured ? measured : before->assessment.predicted_time_us; old_us && pair.compares_times)
      comparison.old_times.push_back({index, *old_us, !measured});
  }
  for (const LaunchSet& set : sets.sets) add_set(set, partners, changes);
  for (int index = 0; index < std::ssize(changes); ++index) {
    if (changes[index]) comparison.changes.emplace_back(std::move(*changes[index])).kernel = index;
  }
  comparison.unchanged = std::ssize(changes) - std::ssize(comparison.changes);
  const std::set<const KernelReport*> kept(partners.begin(), partners.end());
  for (const KernelReport& kernel : baseline.kernels) {
    if (kept.contains(&kernel) || sets.of_a_kept_shape.contains(&kernel)) continue;
    comparison.changes.push_back(
        {.baseline_key = kernel.key, .kind = ChangeKind::removed, .summary = outline_of(kernel)});
  }
  comparison.notes = comparison_caveats(baseline, report, partners);
  comparison.program_changes = compare_programs(baseline, report);
  sort_changes(comparison);
  return comparison;
}

}  // namespace warpbound
