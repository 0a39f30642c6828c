#pragma once

#include <set>

#include "analyzer/simulator/code/program.hpp"

namespace warpbound::sim {

// The loops of CUDA's own mathematical functions, such as that which reduces a large angle, are shorter.
constexpr double kLibraryIterations = 8;

// Bounds on how long code takes that has not run, from its text alone. They are infinite where it shows none.
class LengthBounds {
 public:
  explicit LengthBounds(const Program& program);

  // Whether the basic block ends the launch with an error.
  [[nodiscard]] bool is_fatal(int bb) const;
  // The comparisons that a loop's exits rest on, directly or through the logic of predicates.
  [[nodiscard]] std::set<int> exit_tests(const Loop& loop) const;
  [[nodiscard]] double most_iterations(const Loop& loop) const;
  // In instructions. A basic block counts for each iteration of those of its loops that do not enclose the loop
  // `around`.
  [[nodiscard]] double length_of(int bb, int around, int depth = 0) const;
  [[nodiscard]] double length_of_callees(const Instruction& call, int depth = 0) const;

 private:
  [[nodiscard]] double iterations_until(const Instruction& test) const;
  [[nodiscard]] bool counts_an_exponent(const Instruction& test) const;

  const Program& program_;
  std::vector<std::vector<int>> writers_;
};

}  // namespace warpbound::sim
