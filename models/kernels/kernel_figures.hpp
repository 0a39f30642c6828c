#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/data/report.hpp"

// The figures that gates, diffs and dashboards judge a kernel by. Each is unset where it is not known.
namespace warpbound {

// Returns a block's static and dynamic shared memory together.
std::optional<double> shared_bytes_of(const KernelReport& kernel);

// Returns a thread's spill stores, its callees' included. Spills go to the stack, so a kernel without one has none.
std::optional<double> spill_bytes_of(const KernelReport& kernel);

// Returns false where the calculator lacked the registers, and so gave only an upper bound.
bool knows_occupancy(const KernelReport& kernel);

// A binary marks its spill instructions, but does not give their bytes.
std::optional<double> spill_instructions_of(const KernelReport& kernel);

std::optional<double> block_size_of(const KernelReport& kernel);

// Returns the threads of one launch, or 0 where its shape is not known.
double threads_of(const Observation& observation);

// Returns the utilization of the busiest memory level or pipe. It needs a measurement.
std::optional<double> share_of_peak_of(const KernelReport& kernel);

// Lists what may tell launches of one name apart: "grid 64", "block 256", "32 registers", "4 KiB shared".
std::vector<std::string> telling_traits(const KernelReport& kernel);

// Says why the kernel cannot launch, or why its launch failed.
std::optional<std::string> launch_failure_of(const KernelReport& kernel);

}  // namespace warpbound
