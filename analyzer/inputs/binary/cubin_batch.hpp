#pragma once

#include <functional>

#include "analyzer/inputs/binary/cubin.hpp"
#include "analyzer/inputs/binary/device_code.hpp"

namespace warpbound {

// These are limits for one file. cuBLASLt, the largest seen, inflates to 2.1 GB and has 45,000 kernels.
constexpr std::uint64_t kMostInflatedBytes = std::uint64_t{32} << 30;
constexpr std::int64_t kMostKernels = 1'000'000;

// Inflates and reads the images on all cores, and calls `finished` after each. An error says where the image lies.
std::vector<Cubin> read_cubins(
    const std::vector<CubinImage>& images, const std::function<void(ByteView stored)>& finished = [](ByteView) {});

}  // namespace warpbound
