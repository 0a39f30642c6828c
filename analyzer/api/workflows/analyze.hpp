#pragma once

#include <filesystem>

#include "analyzer/api/workflows/outcome.hpp"
#include "analyzer/gpu/worker/measurement.hpp"
#include "analyzer/inputs/readers.hpp"
#include "models/data/report.hpp"
#include "support/progress.hpp"

namespace warpbound {

// Where a launch that has code is run.
enum class RunOn {
  gpu,               // A missing GPU is an error. If `device` is given, `analyze` runs nothing.
  chosen_gpu,        // The user chose one with --gpu, so the launch runs there even if `device` is given.
  gpu_or_simulator,  // The launch is simulated if there is no GPU, or if `device` is given.
  simulator,
};

constexpr bool may_simulate(RunOn where) { return where == RunOn::gpu_or_simulator || where == RunOn::simulator; }

struct AnalyzeOptions {
  std::optional<DeviceProfile> device;
  std::vector<std::string> only;  // names of launches or kernels; empty for all
  WorkerSetup worker;
  RunOn run_on = RunOn::gpu;
  MeasureOptions measure;
  Progress progress = [](std::size_t, std::size_t, const std::string&) {};
};

// Runs the launches that can run here, and simulates the others or takes them as descriptions.
Outcome analyze_launches(std::vector<LaunchEntry> launches, const AnalyzeOptions& options);

// A launch file, another profiler's recording, or a saved report.
Outcome analyze_file(const Input& input, const AnalyzeOptions& options);

}  // namespace warpbound
