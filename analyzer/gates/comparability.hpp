#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/data/report.hpp"

// Whether two reports' times can be compared.
namespace warpbound {

// Unset where both name the same GPU, and where neither names any.
std::optional<std::string> gpu_mismatch(const Report& baseline, const KernelReport& before, const Report& report,
                                        const KernelReport& after);

// Why a launch of some code has neither a measurement nor a simulation, so that only its declared work is known.
std::optional<std::string> why_code_did_not_run(const Observation& observation);

// What a simulation left out or made up; a slower kernel could hide behind it.
std::optional<std::string> simulation_gaps(const Observation& observation);

// Unset where one compiler and one release of warpbound made both simulations.
std::optional<std::string> simulator_mismatch(const Observation& before, const Observation& after);

// A sentence for each thing that makes a comparison less than it seems. `partners` is what pair_kernels() gives.
std::vector<std::string> comparison_caveats(const Report& baseline, const Report& report,
                                            const std::vector<const KernelReport*>& partners);

}  // namespace warpbound
