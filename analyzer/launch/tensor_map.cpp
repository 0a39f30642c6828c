#include "analyzer/launch/tensor_map.hpp"

#include "models/base/strings.hpp"

namespace warpbound {

std::optional<std::string> fault_of(const TensorMap& map) {
  constexpr std::uint32_t unit = 16, longest_side = 256, longest_step = 8;
  constexpr std::uint64_t stride_limit = std::uint64_t{1} << 40;
  if (map.axes < 1 || map.axes > kMostTensorAxes || map.type >= all_of<ValueType>().size())
    return "a tensor map has 1 to 5 axes and a known type";
  if (map.address % unit != 0) return "a tensor must start at a multiple of 16 bytes";
  for (std::uint32_t axis = 0; axis < map.axes; ++axis) {
    if (map.sizes[axis] == 0) return "a tensor cannot be empty";
    if (map.box[axis] < 1 || map.box[axis] > longest_side)
      return concat("a side of a box has 1 to 256 elements, not ", map.box[axis]);
    if (map.steps[axis] < 1 || map.steps[axis] > longest_step) return "an element stride is from 1 to 8";
    if (axis > 0 && (map.strides[axis - 1] % unit != 0 || map.strides[axis - 1] >= stride_limit))
      return concat("a tensor's rows must lie a multiple of 16 bytes apart, below 1 TiB, not ", map.strides[axis - 1]);
  }
  const std::uint32_t row = map.box[0] * map.element_bytes(), swizzle = map.swizzle_bytes;
  if (row % unit != 0) return concat("a row of a box must have a multiple of 16 bytes, not ", row);
  if (swizzle != 0 && swizzle != 32 && swizzle != 64 && swizzle != 128) return "a swizzle spans 32, 64 or 128 bytes";
  if (swizzle != 0 && row > swizzle)
    return concat("a row of the box has ", row, " bytes, more than the swizzle's ", swizzle);
  return std::nullopt;
}

}  // namespace warpbound
