#include "analyzer/simulator/tracking/unset_values.hpp"

#include <utility>

#include "models/base/strings.hpp"

namespace warpbound::sim {
namespace {

Unset unset_in(const Step& step, Slot slot) { return slot.is_register() ? step.frame.unset(slot.index) : 0; }

void remark_if_unset(const Step& step, Slot slot, std::string_view decided) {
  const Unset unset = unset_in(step, slot);
  if (unset == kUnknown) return step.block.remark(Remark::unknown_value_steers, step.block.unset.unknown_from);
  if (unset == 0 || step.block.unset.has_steered.test(unset)) return;
  step.block.unset.has_steered.set(unset);
  const std::string sentence = concat(step.block.memory.unset()[unset - 1], ", and at ",
                                      step.block.program.where(step.in), " they decide ", decided, ".");
  step.block.remarks.try_emplace({Remark::unset_value_steers, sentence}, step.at);
}

// Returns where a branch's ways meet again, if they are short and hold only arithmetic, as those within erff() do.
std::optional<int> end_of_arithmetic(const Program& program, int branch) {
  constexpr int longest = 32;
  int end = branch + 1;
  for (int at = branch; at < end; ++at) {
    const Instruction& in = program.instructions[at];
    if (in.role == Role::compute) continue;
    if (in.role != Role::branch || !in.inputs.empty() || in.targets.front() <= at) return std::nullopt;
    end = std::max(end, in.targets.front());
    if (end > branch + longest) return std::nullopt;
  }
  return end;
}

// Either way takes about as long, so only its results are in doubt. Returns false for any other branch.
bool follow_choice(const Step& step) {
  const std::optional<int> end = end_of_arithmetic(step.block.program, step.at);
  if (!end) return false;
  step.block.remark(Remark::unknown_value_chooses, step.block.unset.unknown_from);
  for (int at = step.at + 1; at < *end; ++at) {
    step.block.unset.chosen_by_unknown.insert(at);
    for (const Slot& output : step.block.program.instructions[at].outputs) {
      if (output.is_register()) step.frame.unset(output.index) = kUnknown;
    }
  }
  return true;
}

}  // namespace

void follow_unset_inputs(const Step& step) {
  const Instruction& in = step.in;
  Unset& current = step.block.unset.current;
  current = unset_in(step, in.guard);
  for (const Slot& input : in.inputs) current = std::max(current, unset_in(step, input));
  if (step.block.unset.chosen_by_unknown.contains(step.at)) current = kUnknown;
  if (in.role == Role::compute || (unset_in(step, in.guard) == kUnknown && follow_choice(step))) return;
  remark_if_unset(step, in.guard, "a branch");
  if (step.mask == 0) return;
  for (const Address& address : in.addresses) remark_if_unset(step, address.base, "an address");
  for (const Slot& coordinate : in.coordinate_inputs()) remark_if_unset(step, coordinate, "an address");
  if (in.role != Role::branch && in.role != Role::call && in.role != Role::copy) return;
  const std::string_view decided = in.role == Role::copy ? "a size" : "a branch";
  for (const Slot& input : in.inputs) remark_if_unset(step, input, decided);
}

void follow_unset_outputs(const Step& step) {
  const Unset current = std::exchange(step.block.unset.current, 0);
  for (const Slot& output : step.in.outputs) {
    if (!output.is_register()) continue;
    // A register has one mark for the whole warp, so it is cleared only where all threads have a new value.
    Unset& unset = step.frame.unset(output.index);
    unset = step.mask == step.warp.live ? current : std::max(unset, current);
  }
}

}  // namespace warpbound::sim
