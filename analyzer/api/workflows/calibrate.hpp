#pragma once

#include "analyzer/gpu/worker/worker.hpp"
#include "models/data/report.hpp"
#include "support/progress.hpp"

namespace warpbound {

// Measures the GPU and caches its profile, which is the report's only device.
Report calibrate(const WorkerSetup& setup, const Progress& progress);

}  // namespace warpbound
