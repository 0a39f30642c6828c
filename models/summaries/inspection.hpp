#pragma once

#include "models/data/report.hpp"

// These functions rank kernels that were compiled but not run.
namespace warpbound {

// This extra metric counts the kernels with equal figures that one entry stands for.
constexpr std::string_view kKernelsAlike = "kernels_alike";

// With more kernels than this, the text report is a summary.
constexpr std::int64_t kMostKernelsListed = 60;

std::int64_t spill_bytes(const Resources& resources);
std::int64_t spill_instructions(const Observation& observation);
std::int64_t kernels_alike(const Observation& observation);

// Returns the gain in occupancy that needs the least change, or null where no resource prevents one.
const Cliff* nearest_gain(const Occupancy& occupancy);

// Why a kernel is worth a look.
WARPBOUND_NAMED_ENUM(Concern, cannot_launch, spills, near_cliff, none)
bool has_concern(const KernelReport& kernel, Concern concern);
Concern gravest_concern(const KernelReport& kernel);

WARPBOUND_NAMED_ENUM(KernelOrder, name, arch, registers, shared, stack, spills, occupancy, concern)

// Names and architectures are sorted upwards. In every other order, the worst kernel comes first.
bool comes_before(const KernelReport& a, const KernelReport& b, KernelOrder order);
void sort_kernels(std::vector<KernelReport>& kernels, KernelOrder order);

}  // namespace warpbound
