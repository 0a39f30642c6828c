#pragma once

#include "analyzer/workflows/progress.hpp"
#include "models/report.hpp"

namespace warpbound {

// Measures the GPU and caches its profile, which is the report's only device.
Report calibrate(int gpu, const Progress& progress);

}  // namespace warpbound
