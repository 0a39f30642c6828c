#include "analyzer/gates/rules.hpp"

#include <algorithm>
#include <array>

#include "analyzer/gates/comparability.hpp"
#include "analyzer/gates/comparison.hpp"
#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"
#include "models/kernels/kernel_figures.hpp"
#include "models/occupancy.hpp"
#include "models/wording/labels.hpp"

namespace warpbound {
namespace {

using Figure = std::optional<double>;
using enum Judgement::Kind;

constexpr double kRounding = 1e-6;  // Saved reports keep seven digits.
constexpr std::array kUsualBlockSizes{128, 256, 512, 1024};
constexpr std::string_view kInBaseline = "in the baseline, ";

Judgement lacking(std::string_view figure) { return {lacks_figure, concat("the input does not give ", figure)}; }

// The model does not say which figure is impossible, so no measured figure is trusted.
std::optional<Judgement> disbelief_in(const KernelReport& kernel, std::string_view side = "") {
  const std::vector<std::string>& reasons = kernel.assessment.disbelieved;
  if (reasons.empty()) return std::nullopt;
  return Judgement{lost_figure, concat(side, "its measurement cannot be true: ", join(reasons, " "))};
}

// Rounded figures could read as "50%, less than 50%".
std::string exact_percent(double fraction) { return number_text(100 * fraction) + "%"; }

Judgement at_most(Figure value, const Limit& limit, std::string_view noun, std::string_view figure) {
  if (!value) return lacking(figure);
  if (*value <= limit.amount) return {};
  return {broken, concat(number_text(*value), " ", noun, ", more than ", number_text(limit.amount))};
}

Judgement enough_occupancy(Rule rule, const Limit& limit, const KernelReport& kernel) {
  if (!knows_occupancy(kernel)) return lacking("the occupancy, which needs registers and a known architecture");
  const Occupancy& occupancy = kernel.assessment.occupancy;
  const bool in_blocks = rule == Rule::min_blocks_per_sm;
  if (in_blocks && occupancy.assumed_block_size) return lacking("the block size (--block)");
  if ((in_blocks ? *occupancy.blocks_per_sm : *occupancy.theoretical) >= limit.amount - kRounding)
    return knows_shared_limit(kernel.observation) ? Judgement{}
                                                  : lacking("the shared memory, which may lower the occupancy");
  std::string message =
      in_blocks ? concat(plural(*occupancy.blocks_per_sm, "block"), " per SM, fewer than ", number_text(limit.amount))
                : concat(exact_percent(*occupancy.theoretical), " occupancy",
                         occupancy.assumed_block_size ? " at the best block size" : "", ", less than ",
                         exact_percent(limit.amount));
  if (!occupancy.limiters.empty()) message += "; limited by " + limiters_label(occupancy);
  for (const Cliff& cliff : occupancy.cliffs) {
    if (cliff.direction == Direction::gain) message += concat("; ", cliff.message);
  }
  return {broken, message};
}

Judgement few_registers(const Limit& limit, const Resources& resources) {
  if (resources.registers == 0) return {lost_figure, "no kernel has 0 registers"};
  return at_most(resources.registers, limit, "registers", "registers");
}

Judgement small_stack(const Limit& limit, const Resources& resources) {
  Judgement known = at_most(resources.stack_bytes, limit, "bytes of stack", "the stack");
  if (known.kind == broken || !resources.unbounded_stack) return known;
  return {lost_figure, "its stack is unbounded: it recurses, uses alloca, or calls functions that are not counted"};
}

Judgement allowed_verdict(const Limit& limit, const KernelReport& kernel) {
  if (auto disbelief = disbelief_in(kernel)) return *disbelief;
  if (auto why = why_code_did_not_run(kernel.observation)) return {lost_figure, std::move(*why)};
  if (auto gaps = simulation_gaps(kernel.observation)) return {lost_figure, std::move(*gaps)};
  const Verdict verdict = kernel.assessment.bottleneck.verdict;
  if (std::find(limit.verdicts.begin(), limit.verdicts.end(), verdict) != limit.verdicts.end()) return {};
  if (verdict == Verdict::unknown) return lacking("enough for a verdict, which needs counters or declared work");
  std::vector<std::string> allowed;
  for (const Verdict each : limit.verdicts) allowed.push_back(name_of(each));
  return {broken, concat(name_of(verdict), "-bound, not ", join(allowed, " or "))};
}

Judgement near_peak(const Limit& limit, const KernelReport& kernel) {
  if (auto disbelief = disbelief_in(kernel)) return *disbelief;
  const Figure share = share_of_peak_of(kernel);
  if (!share) return lacking("a share of peak, which needs counters, or a measured time and declared work");
  if (*share >= limit.amount - kRounding) return {};
  return {broken, concat("its busiest unit runs at ", exact_percent(*share), " of peak, less than ",
                         exact_percent(limit.amount))};
}

Judgement uncomparable(bool baseline_has_it, bool input_has_it, std::string_view figure) {
  if (input_has_it) return {lost_figure, concat("the input gives ", figure, " and the baseline does not")};
  if (!baseline_has_it) return lacking(figure);
  return {lost_figure, concat("the baseline gives ", figure, " and the input does not")};
}

Judgement regression(const KernelPair& pair, const std::string& otherwise) {
  const auto change = change_of(pair);
  return {broken, change ? change->summary : otherwise};
}

// The best block size can hide what the real one loses.
Judgement keeps_blocks_of_any_size(const Limit& limit, const KernelPair& pair) {
  const Observation &before = pair.before.observation, &after = pair.after.observation;
  const Architecture* arch = find_architecture(after.arch.value_or(""));
  if (after.launch.block || arch == nullptr) return {};
  for (const int threads : kUsualBlockSizes) {
    if (threads > most_threads(before, *arch) || threads > most_threads(after, *arch)) break;
    const int had = residency(*arch, block_needs(before, *arch, threads)).blocks;
    const int has = residency(*arch, block_needs(after, *arch, threads)).blocks;
    if (had - has > limit.amount) {
      return {lost_figure, concat(regression(pair, "").message, ": ", plural(had, "block"), " to ", has,
                                  " if they have ", threads, " threads; give the real size with --block")};
    }
  }
  return {};
}

Judgement keeps_blocks(const Limit& limit, const KernelPair& pair) {
  if (const Figure lost = pair.lost_blocks())
    return *lost > limit.amount ? regression(pair, "") : keeps_blocks_of_any_size(limit, pair);
  const auto rose = [](Figure before, Figure after) { return before && after > before; };
  if (!knows_occupancy(pair.before) && !knows_occupancy(pair.after) &&
      (rose(pair.before.observation.resources.registers, pair.after.observation.resources.registers) ||
       rose(shared_bytes_of(pair.before), shared_bytes_of(pair.after))))
    return {lost_figure, regression(pair, "").message + ", and the occupancy needs a known architecture (--arch)"};
  if (!knows_occupancy(pair.before) || !knows_occupancy(pair.after))
    return uncomparable(knows_occupancy(pair.before), knows_occupancy(pair.after), "the occupancy");
  return {lost_figure, "only one of the baseline and the input has a block size: use the same --block for both"};
}

Judgement keeps_spills(const Limit& limit, const KernelPair& pair) {
  const Figure before = spill_bytes_of(pair.before);
  const Figure after = spill_bytes_of(pair.after);
  if (before && after && *after - *before > limit.amount) return regression(pair, "");
  if (pair.after.observation.resources.unbounded_stack && !pair.before.observation.resources.unbounded_stack)
    return {lost_figure, "its stack is now unbounded, and what its callees spill is not counted"};
  // Spills go to the stack, and so do arrays that no longer fit registers. It also shows the spills that a binary does
  // not state, and those of a callee whose lines a log has lost.
  const Figure old_stack = pair.before.observation.resources.stack_bytes;
  const Figure new_stack = pair.after.observation.resources.stack_bytes;
  const double stated = before && after ? std::max(0.0, *after - *before) : 0;
  if (old_stack && new_stack && *new_stack - *old_stack - stated > limit.amount)
    return {broken, regression(pair, "").message + " (a larger stack counts as spills)"};
  if (before && after) return {};
  if (!old_stack || !new_stack) return uncomparable(before || old_stack, after || new_stack, "spills");
  // They may have taken the place of an array there.
  const bool may_pass_limit = pair.spills_more() && limit.amount < *new_stack;
  return may_pass_limit ? Judgement{lost_figure, regression(pair, "").message + " (their bytes are not known)"}
                        : Judgement{};
}

Judgement within_slowdown(const Limit& limit, const KernelPair& pair) {
  const Observation& before = pair.before.observation;
  const Observation& after = pair.after.observation;
  const Figure slowdown = pair.slowdown();
  const Figure old_us = pair.before.compared_time_us(), new_us = pair.after.compared_time_us();
  const double excess = *slowdown - limit.amount - kRounding;
  const bool within_noise = excess <= pair.noise();
  if (within_noise ? pair.is_too_noisy() && excess + pair.spread() > 0 : excess <= pair.spread()) {
    return {lost_figure, concat("too noisy to tell: ", time_text(*old_us), " to ", time_text(*new_us),
                                ", and the launches spread by ", percent_text(before.timing.spread.value_or(0)),
                                " and ", percent_text(after.timing.spread.value_or(0)))};
  }
  if (within_noise) return {};
  return {broken, concat(regression(pair, "slower").message, " (", time_text(*old_us), " to ", time_text(*new_us),
                         "; allowed are ", percent_text(limit.amount),
                         pair.noise() > 0 ? concat(" and ", percent_text(pair.noise()), " of noise") : "", ")")};
}

Judgement keeps_pace(const Limit& limit, const KernelPair& pair) {
  if (auto why = incomparable_times(pair.before, pair.after)) return *why;
  // A slowdown that shows in spite of a gap in the simulation still counts.
  Judgement judgement = within_slowdown(limit, pair);
  if (judgement.kind == broken) return judgement;
  if (auto gaps = simulation_gaps(pair.after.observation)) return {lost_figure, std::move(*gaps)};
  if (auto gaps = simulation_gaps(pair.before.observation)) return {lost_figure, concat(kInBaseline, *gaps)};
  return judgement;
}

Judgement no_debug_build(const KernelReport& kernel, const KernelReport* before) {
  if (kernel.observation.resources.debug_build)
    return {broken, "it is a debug build (-G), whose figures are not those of optimised code"};
  if (before == nullptr || !before->observation.resources.debug_build) return {};
  return {lost_figure, "the baseline is a debug build (-G), which any optimised code would beat"};
}

}  // namespace

std::optional<Judgement> incomparable_times(const KernelReport& old_kernel, const KernelReport& new_kernel) {
  const KernelPair pair{old_kernel, new_kernel};
  const Observation& before = pair.before.observation;
  const Observation& after = pair.after.observation;
  for (const KernelReport* kernel : {&pair.after, &pair.before}) {
    const Observation& own = kernel->observation;
    std::optional<std::string> why = why_code_did_not_run(own);
    if (own.simulation && !kernel->compared_time_us())
      why = "the simulation gave no time. " + join(own.simulation->assumptions, " ");
    if (why) return Judgement{lost_figure, concat(kernel == &pair.after ? "" : kInBaseline, *why)};
  }
  const bool had_time = pair.before.compared_time_us() > 0.0, has_time = pair.after.compared_time_us() > 0.0;
  if (!had_time || !has_time)
    return uncomparable(had_time, has_time,
                        before.simulation || after.simulation ? "a simulated time" : "a measured time");
  if (!pair.slowdown()) {
    return Judgement{lost_figure,
                     before.simulation
                         ? "the baseline was simulated and the input measured, so their times do not compare"
                         : "the baseline was measured and the input simulated, so their times do not compare"};
  }
  if (before.timing.cache && after.timing.cache && before.timing.cache != after.timing.cache) {
    return Judgement{lost_figure, concat("the baseline was timed with a ", name_of(*before.timing.cache),
                                         " L2 and the input with a ", name_of(*after.timing.cache), " one")};
  }
  if (!pair.is_like_work()) {
    return Judgement{lost_figure, concat("launches of ", number_text(threads_of(before)), " and ",
                                         number_text(threads_of(after)), " threads are not the same work")};
  }
  if (auto mismatch = simulator_mismatch(before, after)) return Judgement{lost_figure, std::move(*mismatch)};
  if (auto disbelief = disbelief_in(pair.after)) return disbelief;
  return disbelief_in(pair.before, kInBaseline);
}

Judgement spills_of_newcomer(const Limit& limit, const KernelReport& kernel, const KernelReport* sibling) {
  // A binary gives only the stack, which is where spills go.
  const auto most_bytes = [](const KernelReport& each) {
    const Figure stack = each.observation.resources.stack_bytes;
    return spill_bytes_of(each).value_or(spill_instructions_of(each) > 0.0 ? stack.value_or(0) : 0);
  };
  const double bytes = most_bytes(kernel);
  if (bytes - (sibling != nullptr ? most_bytes(*sibling) : 0) <= limit.amount) return {};
  return {broken, concat("it is not in the baseline, and spills ", spill_bytes_of(kernel) ? "" : "into a stack of ",
                         number_text(bytes), " bytes")};
}

Judgement apply_rule(Rule rule, const Limit& limit, const KernelReport& kernel, const KernelReport* before) {
  const Resources& resources = kernel.observation.resources;
  switch (rule) {
    case Rule::launchable:
      if (auto failure = launch_failure_of(kernel)) return {broken, std::move(*failure)};
      if (knows_occupancy(kernel) || kernel.observation.time_us) return {};
      return lacking("registers and a known architecture");
    case Rule::min_occupancy:
    case Rule::min_blocks_per_sm: return enough_occupancy(rule, limit, kernel);
    case Rule::max_registers: return few_registers(limit, resources);
    case Rule::max_shared_bytes:
      return at_most(shared_bytes_of(kernel), limit, "bytes of shared memory", "shared memory");
    case Rule::max_stack_bytes: return small_stack(limit, resources);
    case Rule::max_spill_bytes:
      return at_most(spill_bytes_of(kernel), limit, "bytes of spills", "spills; a source or a log of -Xptxas -v does");
    case Rule::verdicts: return allowed_verdict(limit, kernel);
    case Rule::min_share_of_peak: return near_peak(limit, kernel);
    case Rule::max_lost_blocks: return keeps_blocks(limit, {*before, kernel});
    case Rule::max_new_spill_bytes: return keeps_spills(limit, {*before, kernel});
    case Rule::max_slowdown: return keeps_pace(limit, {*before, kernel});
    case Rule::optimized: return no_debug_build(kernel, before);
  }
  return {};
}

}  // namespace warpbound
