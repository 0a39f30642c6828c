#pragma once

#include "probes/probe.hpp"

namespace warpbound {

// The probes that `sweep --probe` runs.
const std::vector<std::string>& sweep_probe_names();

// The same total work at any block size. Throws if the name is unknown, or the GPU or the block size does not suit it.
ProbeLaunch sweep_probe(const Probes& probes, const std::string& name, int threads_per_block);

}  // namespace warpbound
