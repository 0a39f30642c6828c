#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/data/report.hpp"

namespace warpbound {

// Two runs of one program differ by more than the launches within a run do: clocks and temperature drift.
constexpr double kRunToRunDrift = 0.03;

// A wide spread may excuse at most this much. A change that only a wider spread would explain is undecided.
constexpr double kMostNoise = 0.1;

// A few short launches differ by this much from run to run.
constexpr double kLeastNoiseUs = 5;

// Returns whether two launches whose threads and times are in these ratios can be doing the same job. Coarser threads
// and loops over the grid change the number of threads a lot. But if the time follows it, the size of the problem has
// changed.
bool may_be_same_work(double thread_ratio, double time_ratio);

// Returns a text such as "18% slower", "25% faster" or "3.5x faster".
std::string pace_text(double slowdown);

// One kernel in two builds or runs.
struct KernelPair {
  const KernelReport& before;
  const KernelReport& after;
  bool compares_times = true;  // It is false for rows that are compared as part of a LaunchSet.

  // Returns false for two timed launches that are too far apart in size.
  [[nodiscard]] bool is_like_work() const;
  // Returns the resident warps lost, in blocks of the new size and rounded up. A gain is negative.
  [[nodiscard]] std::optional<double> lost_blocks() const;
  // Returns 0.18 for 18% more time, if both were measured or both simulated.
  [[nodiscard]] std::optional<double> slowdown() const;
  [[nodiscard]] bool is_simulated() const { return before.observation.simulation && after.observation.simulation; }
  // Returns the mean of the two measured spreads.
  [[nodiscard]] double spread() const;
  // Returns how far the times may differ by chance, which is the spread up to kMostNoise.
  [[nodiscard]] double noise() const;
  // Returns true if either time is too uncertain to show that nothing changed.
  [[nodiscard]] bool is_too_noisy() const;
  // Compares spilled bytes or, if those are unknown, the instructions that are marked as spills.
  [[nodiscard]] bool spills_more() const;
};

// Returns what changed and what came of it, or nothing if nothing changed.
std::optional<Change> change_of(const KernelPair& pair);

// `partners` is what pair_kernels() gives.
Comparison compare(const Report& baseline, const Report& report, const std::vector<const KernelReport*>& partners);

}  // namespace warpbound
