#include "analyzer/simulator/lowering/register_pressure.hpp"

#include <numeric>

#include "analyzer/simulator/lowering/value_facts.hpp"

namespace warpbound::sim {

// As in linear-scan allocation: a value lives from its first mention to its last, and through any loop that it enters.
std::vector<int> register_pressures(const Program& program) {
  const int count = static_cast<int>(program.instructions.size());
  std::vector<std::pair<int, int>> spans(program.register_types.size(), {count, -1}), loops;
  for (const Loop& loop : program.loops) {
    auto& [first, last] = loops.emplace_back(count, 0);
    for (const int bb : loop.basic_blocks) {
      first = std::min(first, program.basic_blocks[bb].first);
      last = std::max(last, program.basic_blocks[bb].end - 1);
    }
  }
  for (int at = 0; at < count; ++at) {
    const auto mention = [&](Slot slot) {
      if (!slot.is_register()) return;
      auto& [first, last] = spans[slot.index];
      first = std::min(first, at);
      last = std::max(last, at);
      for (int loop = program.basic_blocks[program.basic_block_of[at]].loop; loop >= 0;
           loop = program.loops[loop].parent) {
        if (first < loops[loop].first) last = std::max(last, loops[loop].second);
      }
    };
    program.instructions[at].each_read(mention);
    for (const Slot& output : program.instructions[at].outputs) mention(output);
  }
  // About half of the values that are the same for a whole warp stay constants or go to uniform registers.
  const ValueFacts facts(program);
  std::vector<int> pressures(count + 1);  // in half registers
  for (std::size_t index = 0; index < spans.size(); ++index) {
    const Type type = program.register_types[index];
    if (spans[index].second < 0 || type.kind == Kind::predicate) continue;
    const int halves = (type.bytes() + 3) / 4 * (facts.varies[index] ? 2 : 1);
    pressures[spans[index].first] += halves;
    pressures[spans[index].second] -= halves;
  }
  std::partial_sum(pressures.begin(), pressures.end(), pressures.begin());
  pressures.pop_back();
  for (int& pressure : pressures) pressure /= 2;
  return pressures;
}

}  // namespace warpbound::sim
