#include "analyzer/gpu/runner/tensor_maps.hpp"

#include <bit>
#include <cstring>

#include "analyzer/gpu/driver/driver.hpp"
#include "analyzer/launch/tensor_map.hpp"

namespace warpbound {
namespace {

CUtensorMapDataType data_type(ValueType type) {
  switch (type) {
    case ValueType::int8:
    case ValueType::uint8: return CU_TENSOR_MAP_DATA_TYPE_UINT8;
    case ValueType::int16:
    case ValueType::uint16: return CU_TENSOR_MAP_DATA_TYPE_UINT16;
    case ValueType::int32: return CU_TENSOR_MAP_DATA_TYPE_INT32;
    case ValueType::uint32: return CU_TENSOR_MAP_DATA_TYPE_UINT32;
    case ValueType::int64: return CU_TENSOR_MAP_DATA_TYPE_INT64;
    case ValueType::uint64: return CU_TENSOR_MAP_DATA_TYPE_UINT64;
    case ValueType::half: return CU_TENSOR_MAP_DATA_TYPE_FLOAT16;
    case ValueType::bfloat16: return CU_TENSOR_MAP_DATA_TYPE_BFLOAT16;
    case ValueType::float32: return CU_TENSOR_MAP_DATA_TYPE_FLOAT32;
    default: return CU_TENSOR_MAP_DATA_TYPE_FLOAT64;
  }
}

CUtensorMap encoded(const TensorMap& map) {
  const CUtensorMapSwizzle swizzle = map.swizzle_bytes == 128  ? CU_TENSOR_MAP_SWIZZLE_128B
                                     : map.swizzle_bytes == 64 ? CU_TENSOR_MAP_SWIZZLE_64B
                                     : map.swizzle_bytes == 32 ? CU_TENSOR_MAP_SWIZZLE_32B
                                                               : CU_TENSOR_MAP_SWIZZLE_NONE;
  std::array<cuuint64_t, kMostTensorAxes> sizes{};
  std::ranges::copy(map.sizes, sizes.begin());
  CUtensorMap result{};
  // Triton's launcher asks for the same promotion, by which L2 fetches whole lines.
  WARPBOUND_CUDA(cuTensorMapEncodeTiled, &result, data_type(static_cast<ValueType>(map.type)), map.axes,
                 std::bit_cast<void*>(map.address), sizes.data(), map.strides.data(), map.box.data(), map.steps.data(),
                 CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle, CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
                 CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  return result;
}

}  // namespace

void encode_tensor_maps(Launch& launch) {
  for (const auto& [is_in_variable, index, offset] : launch.tensor_maps) {
    std::string& bytes = is_in_variable ? launch.variables.at(index).contents.bytes : launch.parameters.at(index);
    TensorMap map;
    std::memcpy(static_cast<void*>(&map), &bytes[offset], sizeof map);
    const CUtensorMap result = encoded(map);
    std::memcpy(&bytes[offset], &result, sizeof result);
  }
}

}  // namespace warpbound
