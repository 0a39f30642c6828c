#pragma once

#include <span>

#include "models/advice/fix.hpp"

// The floor is the time of the work that no tuning can avoid: each distinct byte moved once, or the arithmetic.
namespace warpbound {

// Tuning may stop within this factor of the floor. Streaming kernels reach 90% of DRAM's ceiling.
constexpr double kNearTheFloor = 1.12;

// The bytes that DRAM moved, less those that are known to be repeated. Unset where none were counted.
std::optional<double> distinct_bytes(const FindingContext& context);

// How long a pipe is busy with arithmetic. The part that only makes addresses is left out where counters show it.
double arithmetic_us(const FindingContext& context, Unit pipe);

// The same for the busiest of the pipes that multiply.
double multiplying_us(const FindingContext& context);

// Whether the tensor pipe does most of the arithmetic. It also takes a few moves off the FP32 pipe in other kernels.
bool multiplies_matrices(const FindingContext& context);

// The share of the tensor pipe's rate that Triton reaches with this tile. Hopper's whole rate needs a group of warps.
double tensor_rate_share(const Workload& workload, const Tiling& tiling, int warps);

// In a product without a softmax, the special pipe converts inputs, which a larger tile does less often.
bool only_converts_inputs(const FindingContext& context);

// Traffic and arithmetic that one of the `fixes` removes do not count. Unset where too little is known.
std::optional<double> floor_us(const FindingContext& context, std::span<const Fix> fixes);

}  // namespace warpbound
