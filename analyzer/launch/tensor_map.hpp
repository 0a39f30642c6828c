#pragma once

#include <array>
#include <optional>
#include <string>

#include "analyzer/launch/contents.hpp"

namespace warpbound {

constexpr int kTensorMapBytes = 128;
constexpr int kTensorMapAlignment = 64;
constexpr int kMostTensorAxes = 5;

// What a tensor map says. The driver's encoding is not documented, so a Launch holds these bytes in the map's place:
// the simulator reads them as they are, and the runner has the driver encode them. Axes count from the innermost.
struct TensorMap {
  std::uint64_t address = 0;
  std::array<std::uint64_t, kMostTensorAxes - 1> strides{};  // in bytes, of the axes after the first
  std::array<std::uint32_t, kMostTensorAxes> sizes{};
  std::array<std::uint32_t, kMostTensorAxes> box{};    // what one copy covers
  std::array<std::uint32_t, kMostTensorAxes> steps{};  // A copy takes every so many elements.
  std::uint32_t axes = 0;
  std::uint32_t type = 0;           // a ValueType
  std::uint32_t swizzle_bytes = 0;  // within which the pieces of a row change places in shared memory
  std::uint32_t is_interleaved = 0;
  std::uint32_t fills_with_nan = 0;  // what a load finds outside the tensor, instead of zeros
  std::array<std::uint32_t, 2> unused{};

  [[nodiscard]] int element_bytes() const { return size_of(static_cast<ValueType>(type)); }
};
static_assert(sizeof(TensorMap) == kTensorMapBytes);

// Which of cuTensorMapEncodeTiled's rules it breaks, if any.
std::optional<std::string> fault_of(const TensorMap& map);

}  // namespace warpbound
