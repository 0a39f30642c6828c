#pragma once

#include <cuda.h>

#include <functional>
#include <string>
#include <vector>

#include "models/observation.hpp"

namespace warpbound {

// Samples where warps stall while `run` launches kernels of `image`, and sums that by source line, largest share
// first. Empty if the image has no line information.
std::vector<LineStalls> sample_lines(CUcontext context, const std::string& image, const std::function<void()>& run);

}  // namespace warpbound
