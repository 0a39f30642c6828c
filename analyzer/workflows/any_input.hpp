#pragma once

#include <filesystem>
#include <vector>

#include "analyzer/workflows/analyze.hpp"
#include "analyzer/workflows/inspect.hpp"

namespace warpbound {

enum class InputKind {
  build,   // what `inspect` takes: a binary, a log, a source or a folder
  run,     // what `analyze` takes: a launch file, an export or a trace
  report,  // saved by any command
};

InputKind kind_of_input(const std::filesystem::path& path);

struct InputOptions {
  InspectOptions inspect;
  AnalyzeOptions analyze;
};

// One report of inputs of any kinds.
Outcome read_inputs(const std::vector<std::filesystem::path>& paths, const InputOptions& options);

// The side of a comparison that stands for the past. It must be whole, and a saved one keeps its own device.
Report read_baseline(const std::filesystem::path& path, InputOptions options);

}  // namespace warpbound
