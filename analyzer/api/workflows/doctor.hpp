#pragma once

#include <string>
#include <vector>

#include "analyzer/gpu/worker/worker.hpp"
#include "models/data/report.hpp"

namespace warpbound {

// Tries everything that the GPU commands need. The run's notes have a line for each part: "ok" with what was found, or
// "missing" with the cure. `healthy` is false if anything is missing.
struct Diagnosis {
  Report report;
  bool healthy = true;
};

Diagnosis diagnose(const WorkerSetup& setup);

}  // namespace warpbound
