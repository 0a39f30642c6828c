#include "models/step_advice/cure.hpp"

#include <algorithm>

namespace warpbound {

ChangedStep::ChangedStep(const StepView& view, const StepModel& model)
    : model_(&model),
      time_us_(view.step.time_us),
      stalls_us_(view.stalls_us()),
      turns_(model.turns()),
      first_turns_{0} {
  for (const StepOperation& operation : view.step.operations)
    first_turns_.push_back(first_turns_.back() + operation.work.size());
}

std::span<Turn> ChangedStep::turns_of(int operation) {
  return std::span(turns_).subspan(first_turns_[operation], first_turns_[operation + 1] - first_turns_[operation]);
}

void ChangedStep::replace(const Operations& operations, double time_us) {
  // Python takes up to this long over an operator. Any more was spent on something else, and stays.
  constexpr double longest_call_us = 100;
  double before_us = 0;
  Turn* last = nullptr;
  Turn kept;
  for (const int operation : operations) {
    for (Turn& turn : turns_of(operation)) {
      before_us += turn.gpu_us;
      kept = {std::max(kept.host_us, std::min(turn.host_us, longest_call_us)), std::max(kept.gap_us, turn.gap_us)};
      turn = {std::max(0.0, turn.host_us - longest_call_us)};
      last = &turn;
    }
  }
  if (last != nullptr && time_us > 0)
    *last = {last->host_us + kept.host_us, kept.gap_us, std::min(before_us, std::max(time_us, kShortestKernelUs))};
}

double ChangedStep::speedup() const {
  return time_us_ / std::max(model_->time_us_of(turns_) + stalls_us_, kShortestKernelUs);
}

std::vector<Operations> by_function(const StepView& view, const Operations& operations) {
  std::map<UserFunction, Operations> groups;
  for (const int index : operations) {
    if (const auto& caller = view[index].caller) groups[function_of(*caller)].push_back(index);
  }
  std::vector<Operations> all;
  all.reserve(groups.size());
  for (auto& entry : groups) all.push_back(std::move(entry.second));
  return all;
}

const Caller* costliest_caller(const StepView& view, const Operations& operations) {
  std::map<std::pair<std::string_view, int>, double> times_us;
  const Caller* costliest = nullptr;
  double most_us = -1;
  for (const int index : operations) {
    const std::optional<Caller>& caller = view[index].caller;
    if (!caller) continue;
    double& time_us = times_us[{caller->file, caller->line}];
    for (const StepWork& work : view[index].work) time_us += work.time_us + work.gap_us + work.stall_us;
    if (time_us > most_us) std::tie(costliest, most_us) = std::pair(&*caller, time_us);
  }
  return costliest;
}

}  // namespace warpbound
