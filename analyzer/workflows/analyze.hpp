#pragma once

#include <filesystem>

#include "analyzer/workflows/launches.hpp"
#include "analyzer/workflows/progress.hpp"
#include "models/report.hpp"

namespace warpbound {

struct AnalyzeOptions {
  std::optional<DeviceProfile> device;
  std::vector<std::string> only;  // names of launches or kernels; empty for all
  int gpu = 0;
  bool use_gpu = true;
  bool prefer_gpu = false;  // Run the kernel even though `device` is given, and judge it by that profile.
  MeasureOptions measure;
  Progress progress = [](std::size_t, std::size_t, const std::string&) {};
};

// A report, and the first failure among its kernels, which did not stop the others.
struct Outcome {
  Report report;
  std::optional<Error> failure;
};

// Runs the launches that can run here, and takes the others as descriptions.
Outcome analyze_launches(std::vector<Launch> launches, const AnalyzeOptions& options);

// A launch file, an Nsight Compute export or report, or a saved report, told apart by their contents.
Outcome analyze_file(const std::filesystem::path& path, const AnalyzeOptions& options);

// Whether the file holds kernels to launch: a source, PTX, or any binary.
bool is_kernel_file(const std::filesystem::path& path);

std::vector<Launch> read_launch_file(const std::filesystem::path& path);

}  // namespace warpbound
