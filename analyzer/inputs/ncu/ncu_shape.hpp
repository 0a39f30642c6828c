#pragma once

#include <cmath>
#include <optional>

#include "analyzer/inputs/ncu/ncu_launch.hpp"
#include "models/base/errors.hpp"
#include "models/data/observation.hpp"

// These read a launch's grid, block and residency, which each form of export states in its own way.
namespace warpbound {

template <class Integer>
std::optional<Integer> whole(std::optional<double> value) {
  constexpr double largest = sizeof(Integer) < 8 ? 1e6 : 1e15;
  if (value > largest) throw InputError("a size or count is far out of range");
  return value ? std::optional(static_cast<Integer>(std::llround(*value))) : std::nullopt;
}

// Reads a whole number whose digits are grouped in any locale's way.
std::optional<double> count_in(std::string_view text);

std::optional<Dim3> grid_of(const NcuLaunch& launch);
std::optional<Dim3> block_of(const NcuLaunch& launch);
BlockLimits limits_of(const NcuLaunch& launch);

// Derives it from the block limits or the theoretical occupancy.
std::optional<int> stated_blocks_per_sm(const NcuLaunch& launch, std::optional<double> warps_per_sm);

// Blocks = waves x SMs x blocks per SM. Given one of the last two factors, this returns the other, if the two decimals
// of the waves allow only one whole number.
std::optional<int> other_factor_of_wave(const NcuLaunch& launch, std::optional<double> factor);

}  // namespace warpbound
