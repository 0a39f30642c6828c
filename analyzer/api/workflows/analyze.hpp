#pragma once

#include <filesystem>

#include "analyzer/api/workflows/outcome.hpp"
#include "analyzer/gpu/worker/measurement.hpp"
#include "analyzer/inputs/readers.hpp"
#include "models/data/report.hpp"
#include "support/progress.hpp"

namespace warpbound {

struct AnalyzeOptions {
  std::optional<DeviceProfile> device;
  std::vector<std::string> only;  // names of launches or kernels; empty for all
  WorkerSetup worker;
  bool use_gpu = true;
  bool may_simulate = false;  // what does not run on a GPU
  bool prefer_gpu = false;    // Run the kernel even though `device` is given, and judge it by that profile.
  MeasureOptions measure;
  Progress progress = [](std::size_t, std::size_t, const std::string&) {};
};

// Runs the launches that can run here, and simulates the others or takes them as descriptions.
Outcome analyze_launches(std::vector<Launch> launches, const AnalyzeOptions& options);

// A launch file, another profiler's recording, or a saved report.
Outcome analyze_file(const Input& input, const AnalyzeOptions& options);

}  // namespace warpbound
