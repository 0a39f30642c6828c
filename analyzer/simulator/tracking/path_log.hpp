#pragma once

#include <map>
#include <optional>
#include <vector>

#include "analyzer/simulator/code/program.hpp"

namespace warpbound::sim {

// What is known of the paths that the blocks which ran have taken, and of how far those stand for what did not run.
struct PathLog {
  // Why a decision may come out otherwise in something that did not run.
  enum Doubt : std::uint8_t { other_blocks = 1, skipped_iterations = 2, stale_value = 4, wild = 8 };
  enum Visit : std::uint8_t { entered = 1, stood_for_skipped = 2 };
  enum Outcome : std::uint8_t { was_false = 1, was_true = 2, was_both = 3 };

  // Whether all values that an operand had were the same.
  struct Spread {
    std::optional<std::uint64_t> first;
    bool varies = false;
  };

  std::vector<std::uint8_t> visits;    // by basic block
  std::vector<std::uint8_t> outcomes;  // by instruction: of a comparison, or of a selection's predicate
  std::vector<std::uint8_t> doubts;    // by instruction
  // By an irregular instruction that may map many values to one: its first input and its result.
  std::map<int, std::array<Spread, 2>> spreads;
  double work_seen = 0;  // that warps have really gone through, in instructions
  double work = 0;       // likewise, with those of the skipped iterations
  // By an irregular decision in a loop that was cut: how much more work the iterations after the gap give the skipped
  // ones than those before it would.
  std::map<int, double> misfits;

  explicit PathLog(const Program& program)
      : visits(program.basic_blocks.size()), outcomes(program.instructions.size()), doubts(outcomes) {}
};

}  // namespace warpbound::sim
