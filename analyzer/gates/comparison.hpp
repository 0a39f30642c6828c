#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/data/report.hpp"

namespace warpbound {

// Two runs of one program differ by more than the launches within a run do: clocks and temperature drift.
constexpr double kRunToRunDrift = 0.03;

// The most that a wide spread may excuse. A change that only a wider one would explain is undecided.
constexpr double kMostNoise = 0.1;

// A few short launches differ by this much from run to run.
constexpr double kLeastNoiseUs = 5;

// Whether launches whose threads and times stand in these ratios can be doing one job. Coarser threads and loops over
// the grid change the first a lot; but where the time follows it, the size of the problem has changed.
bool may_be_same_work(double thread_ratio, double time_ratio);

// "18% slower", "25% faster", "3.5x faster"
std::string pace_text(double slowdown);

// One kernel in two builds or runs.
struct KernelPair {
  const KernelReport& before;
  const KernelReport& after;
  bool compares_times = true;  // false for rows whose launches are compared as a whole

  // False for two timed launches that are too far apart in size.
  [[nodiscard]] bool is_like_work() const;
  // Resident warps lost, in blocks of the new size and rounded up. Negative for a gain.
  [[nodiscard]] std::optional<double> lost_blocks() const;
  // 0.18 for 18% more time, where both were measured or both simulated.
  [[nodiscard]] std::optional<double> slowdown() const;
  [[nodiscard]] bool is_simulated() const { return before.observation.simulation && after.observation.simulation; }
  // The mean of the two measured spreads.
  [[nodiscard]] double spread() const;
  // How far the times may differ by chance: the spread, up to kMostNoise.
  [[nodiscard]] double noise() const;
  // Whether either time is too uncertain to show that nothing changed.
  [[nodiscard]] bool is_too_noisy() const;
  // In bytes, or where those are not known, in marked instructions.
  [[nodiscard]] bool spills_more() const;
};

// What changed and what came of it. Unset where nothing did.
std::optional<Change> change_of(const KernelPair& pair);

// `partners` is what pair_kernels() gives.
Comparison compare(const Report& baseline, const Report& report, const std::vector<const KernelReport*>& partners);

}  // namespace warpbound
