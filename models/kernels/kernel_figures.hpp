#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/data/report.hpp"

// The figures that gates, diffs and dashboards judge a kernel by. Each is unset where it is not known.
namespace warpbound {

// Static and dynamic, per block.
std::optional<double> shared_bytes_of(const KernelReport& kernel);

// Spill stores per thread, with its callees'. Spills go to the stack, so a kernel without one has none.
std::optional<double> spill_bytes_of(const KernelReport& kernel);

// False where the calculator lacked the registers, and so gave only an upper bound.
bool knows_occupancy(const KernelReport& kernel);

// Of a binary, which marks them but does not hold their bytes.
std::optional<double> spill_instructions_of(const KernelReport& kernel);

std::optional<double> block_size_of(const KernelReport& kernel);

// Of one launch; 0 where its shape is not known.
double threads_of(const Observation& observation);

// The busiest memory level's or pipe's share of its ceiling. It needs a measurement.
std::optional<double> share_of_peak_of(const KernelReport& kernel);

// What may tell a launch from others of its name: "grid 64", "block 256", "32 registers", "4 KiB shared".
std::vector<std::string> telling_traits(const KernelReport& kernel);

// Why it cannot launch, or why its launch failed.
std::optional<std::string> launch_failure_of(const KernelReport& kernel);

}  // namespace warpbound
