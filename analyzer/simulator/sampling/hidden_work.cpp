#include "analyzer/simulator/sampling/hidden_work.hpp"

#include <cmath>
#include <set>

#include "analyzer/simulator/code/lengths.hpp"

// What did not run is taken to be like what did, so only rare paths can hide. One that no trial of N took has a chance
// below 3 in N, which bounds its share if its own length has a bound.
namespace warpbound::sim {
namespace {

constexpr double kRuleOfThree = 3;
// However rare a longer path is, the launch may have to wait for the one block that takes it.
constexpr double kLongestRarePath = 2000;

class Doubts {
 public:
  Doubts(const Program& program, Values values, const PathLog& log) : program_(program), log_(log), lengths_(program) {
    std::vector<Slot> exits;
    for (const Loop& loop : program.loops) {
      for (const int bb : loop.basic_blocks) {
        if (log.visits[loop.header] != 0 && program.exits(bb, loop) &&
            lengths_.most_iterations(loop) > kLongestRarePath)
          exits.push_back(program.last_of(bb).guard);
      }
    }
    for (const Instruction& in : program.instructions) {
      if (in.is_global_atomic() && !in.addresses.empty()) exits.push_back(in.addresses[0].base);
    }
    is_critical_ = instructions_behind(program, values, exits);
    std::vector<Slot> factors;
    for (std::size_t at = 0; at < is_critical_.size(); ++at) {
      const Instruction& in = program.instructions[at];
      if (is_critical_[at] && in.is_any({"mul", "mad", "fma", "shl", "and"}))
        factors.insert(factors.end(), in.inputs.begin(), in.inputs.end());
    }
    is_amplified_ = instructions_behind(program, values, factors);
  }

  // The work that one execution of the doubted instruction may lead to, beyond what was seen.
  [[nodiscard]] double work_behind(int at) const {
    const Instruction& in = program_.instructions[at];
    const bool is_wild = (log_.doubts[at] & PathLog::wild) != 0;
    if (in.name == "selp") return is_critical_[at] && log_.outcomes[at] != PathLog::was_both ? HUGE_VAL : 0;
    if (in.is_global_atomic()) return is_wild ? HUGE_VAL : 0;
    // A result that has never changed, although its input has, may be the flag of a rare case.
    if (const auto spreads = log_.spreads.find(at); spreads != log_.spreads.end())
      return is_amplified_[at] && !rounds_a_quotient(in) && spreads->second[0].varies && !spreads->second[1].varies
                 ? HUGE_VAL
                 : 0;
    if (!in.is_terminator()) return 0;
    const int bb = program_.basic_block_of[at];
    for (int loop = program_.basic_blocks[bb].loop; loop >= 0 && is_wild; loop = program_.loops[loop].parent) {
      const Loop& around = program_.loops[loop];
      if (program_.exits(bb, around) && !has_run_to_its_limit(around) &&
          lengths_.most_iterations(around) > kLibraryIterations)
        return HUGE_VAL;
    }
    const bool is_skipped = (log_.doubts[at] & PathLog::skipped_iterations) != 0;
    const auto is_unseen = [&](int each) {
      // Only the iterations after the gap stand for the skipped ones.
      const int loop = program_.basic_blocks[each].loop;
      return is_skipped && loop >= 0 ? (log_.visits[each] & PathLog::stood_for_skipped) == 0 && stands_in(bb, each)
                                     : log_.visits[each] == 0;
    };
    double length = in.role == Role::call ? lengths_.length_of_callees(in) : 0;
    std::set<int> passed;
    for (std::vector<int> pending = program_.basic_blocks[bb].successors; !pending.empty();) {
      const int next = pending.back();
      pending.pop_back();
      if (!is_unseen(next) || !passed.insert(next).second || lengths_.is_fatal(next)) continue;
      for (int each = program_.basic_blocks[next].first; each < program_.basic_blocks[next].end; ++each) {
        if (is_critical_[each] && log_.visits[next] == 0) return HUGE_VAL;
      }
      length += lengths_.length_of(next, program_.basic_blocks[bb].loop);
      pending.insert(pending.end(), program_.basic_blocks[next].successors.begin(),
                     program_.basic_blocks[next].successors.end());
    }
    return length;
  }

 private:
  // Whether `other` is unseen, or lies in an outermost loop together with `bb`.
  [[nodiscard]] bool stands_in(int bb, int other) const {
    int loop = program_.basic_blocks[bb].loop;
    while (loop >= 0 && program_.loops[loop].parent >= 0) loop = program_.loops[loop].parent;
    return log_.visits[other] == 0 || loop < 0 || program_.is_in(other, program_.loops[loop]);
  }

  // A signed division by a constant adds its operand's sign, which is rarely ever set.
  [[nodiscard]] bool rounds_a_quotient(const Instruction& shift) const {
    if (shift.name != "shr" || shift.inputs.size() != 2 || shift.inputs[1].kind != SlotKind::constants ||
        program_.constants[shift.inputs[1].index] + 1 != shift.type().bits)
      return false;
    return std::ranges::all_of(program_.instructions, [&](const Instruction& reader) {
      return reader.is_any({"add", "shr", "cvt"}) || std::ranges::count(reader.inputs, shift.outputs[0]) == 0;
    });
  }

  // Whether the loop ran to its limit, as a bounded search may. No other run of it is then much longer.
  [[nodiscard]] bool has_run_to_its_limit(const Loop& loop) const {
    return std::ranges::any_of(lengths_.exit_tests(loop), [&](int test) {
      return log_.doubts[test] == 0 && log_.outcomes[test] == PathLog::was_both;
    });
  }

  const Program& program_;
  const PathLog& log_;
  LengthBounds lengths_;
  // By instruction: whether the length of a loop that ran depends on it, or which atomics collide; and whether it is
  // multiplied on its way there.
  std::vector<bool> is_critical_, is_amplified_;
};

}  // namespace

HiddenWork hidden_work(const Program& program, Values values, const PathLog& log, int warps) {
  const auto is_doubted = [](std::uint8_t causes) { return (causes & ~PathLog::wild) != 0; };
  HiddenWork most;
  if (std::ranges::none_of(log.doubts, is_doubted)) return most;
  const Doubts doubts(program, values, log);
  for (int at = 0; at < std::ssize(log.doubts); ++at) {
    if (!is_doubted(log.doubts[at])) continue;
    const double length = doubts.work_behind(at);
    const double share = length > kLongestRarePath ? HUGE_VAL : kRuleOfThree * warps * length / log.work_seen;
    if (share > most.share) most = {at, share, (log.doubts[at] & PathLog::other_blocks) != 0};
  }
  for (const auto& [at, misfit] : log.misfits) {
    // The truth lies between the two, if anywhere.
    if (const double share = std::abs(misfit) / 2 / log.work; share > most.share) most = {at, share, false};
  }
  return most;
}

}  // namespace warpbound::sim
