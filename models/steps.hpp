#pragma once

#include <optional>
#include <vector>

#include "models/advice/plausibility.hpp"
#include "models/queueing/verdict.hpp"

// The steps of assess() before and after the verdict. In each, one room decides and models/wording/ words the result.
namespace warpbound {

Occupancy occupancy_of(const Observation& observation, const Architecture& arch, std::optional<int> sm_count);

// Where the block size is free, fewer registers may pay off only at another one. Adds that cliff.
void add_cliff_at_other_block_sizes(const Observation& observation, const Architecture& arch, Occupancy& occupancy);

// Each of the next three needs a solution, and an assessment that has its verdict and figures.

// Only the predictions that no experiment contradicts, and that rest on no guess at the resident blocks.
WhatIf what_if_of(const Evidence& evidence, const Decision& decision, const Assessment& assessment,
                  const std::vector<DeviceProfile>& other_devices);

struct Prospects {
  std::vector<Finding> findings;  // The changes worth making that no experiment rules out, largest gain first.
  std::optional<double> floor_us;
};
Prospects prospects_of(const Evidence& evidence, const Decision& decision, const Assessment& assessment);

// The advice to stop, where the time is near the floor and nothing was found.
std::optional<std::string> stop_of(const Evidence& evidence, const Assessment& assessment);

// The reasons to doubt the benchmark itself, as findings without a speed-up.
std::vector<Finding> warnings_of(const Workload& workload, const Bottleneck& bottleneck,
                                 const std::vector<Impossibility>& impossibilities);

}  // namespace warpbound
