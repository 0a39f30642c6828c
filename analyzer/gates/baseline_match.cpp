#include "analyzer/gates/baseline_match.hpp"

#include <algorithm>

#include "analyzer/gates/comparability.hpp"
#include "analyzer/gates/comparison.hpp"
#include "analyzer/gates/pairing.hpp"
#include "models/base/strings.hpp"
#include "models/kernels/kernel_identity.hpp"

namespace warpbound {

BaselineMatch::BaselineMatch(const Report& baseline, const Report& report)
    : baseline_(baseline),
      report_(report),
      partners_(pair_kernels(baseline, report)),
      guesses_(guess_predecessors(baseline, report, partners_)),
      sets_(warpbound::launch_sets(baseline, report, partners_)) {
  if (newcomers() == 0) return;
  for (const KernelReport& kernel : baseline.kernels) {
    const Observation& observation = kernel.observation;
    if (!observation.resources.stack_bytes && !observation.resources.spill_store_bytes) continue;
    const KernelReport*& most = siblings_[capability_of(observation)][template_name(observation)];
    if (most == nullptr || observation.resources.stack_bytes > most->observation.resources.stack_bytes) most = &kernel;
  }
}

const KernelReport* BaselineMatch::predecessor(int kernel) const {
  return partners_[kernel] != nullptr ? partners_[kernel] : guesses_[kernel];
}

bool BaselineMatch::is_known(int kernel) const {
  const Observation& own = report_.kernels[kernel].observation;
  if (partners_[kernel] != nullptr) return capability_of(partners_[kernel]->observation) == capability_of(own);
  return guesses_[kernel] != nullptr && template_name(guesses_[kernel]->observation) == template_name(own);
}

// A kernel of another name does not count: it may be a new one in a log that was cut.
std::set<const KernelReport*> BaselineMatch::succeeded() const {
  std::set<const KernelReport*> kernels = sets_.in_a_set;
  kernels.insert(sets_.of_a_kept_shape.begin(), sets_.of_a_kept_shape.end());
  for (int kernel = 0; kernel < std::ssize(partners_); ++kernel) {
    if (partners_[kernel] != nullptr || is_known(kernel)) kernels.insert(predecessor(kernel));
  }
  return kernels;
}

std::int64_t BaselineMatch::newcomers() const {
  std::int64_t count = 0;
  for (int kernel = 0; kernel < std::ssize(partners_); ++kernel) {
    const bool is_compared =
        is_known(kernel) || guesses_[kernel] != nullptr || sets_.in_a_set.contains(&report_.kernels[kernel]);
    count += is_compared ? 0 : 1;
  }
  return count;
}

// Another architecture has other limits, so its figures are nothing to fall short of.
std::optional<Judgement> BaselineMatch::against(const KernelReport& before, Rule rule, const Limit& limit,
                                                const KernelReport& kernel) const {
  if (rule == Rule::max_slowdown && KernelPair{before, kernel}.slowdown()) {
    if (auto mismatch = gpu_mismatch(baseline_, before, report_, kernel))
      return Judgement{Judgement::Kind::lost_figure, std::move(*mismatch)};
    if (sets_.untimed.contains(&kernel)) return incomparable_times(before, kernel).value_or(Judgement{});
  }
  const int then = capability_of(before.observation), now = capability_of(kernel.observation);
  if (then == now) return apply_rule(rule, limit, kernel, &before);
  if ((then != 0 && now != 0) || rule != Rule::max_lost_blocks) return std::nullopt;
  return Judgement{Judgement::Kind::lost_figure,
                   concat("the ", now == 0 ? "input" : "baseline", " does not name its architecture")};
}

std::optional<Judgement> BaselineMatch::judge(Rule rule, const Limit& limit, int kernel) const {
  const KernelReport& own = report_.kernels[kernel];
  if (partners_[kernel] != nullptr) return against(*partners_[kernel], rule, limit, own);
  if (const KernelReport* guess = guesses_[kernel]) {
    auto answer = against(*guess, rule, limit, own);
    if (!answer || answer->kind == Judgement::Kind::kept || answer->kind == Judgement::Kind::lacks_figure)
      return answer;
    const std::string place = "in place of " + kernel_label(guess->observation);
    const std::string_view cause = answer->message;
    return Judgement{
        Judgement::Kind::lost_figure,
        concat("it may be ", place, ": ", cause.starts_with(place) ? cause.substr(place.size() + 2) : cause)};
  }
  const auto of_architecture = siblings_.find(capability_of(own.observation));
  if (rule != Rule::max_new_spill_bytes || of_architecture == siblings_.end()) return std::nullopt;
  const auto sibling = of_architecture->second.find(template_name(own.observation));
  return spills_of_newcomer(limit, own, sibling != of_architecture->second.end() ? sibling->second : nullptr);
}

std::optional<std::string> BaselineMatch::lost_link(int kernel) const {
  const KernelReport& own = report_.kernels[kernel];
  const KernelReport* before = predecessor(kernel);
  const Resources& resources = own.observation.resources;
  const bool is_from_log = report_.runs.at(own.run).may_omit == Omissions::kernels && resources.spill_store_bytes;
  if (before == nullptr || !before->observation.resources.from_linker || resources.from_linker || !is_from_log)
    return std::nullopt;
  return "The baseline has the linker's figures for it, which count the functions that it calls, and the log does not.";
}

}  // namespace warpbound
