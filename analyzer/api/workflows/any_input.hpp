#pragma once

#include <filesystem>
#include <vector>

#include "analyzer/api/workflows/analyze.hpp"
#include "analyzer/api/workflows/inspect.hpp"

namespace warpbound {

struct InputOptions {
  InspectOptions inspect;
  AnalyzeOptions analyze;
};

// One report of inputs of any kinds.
Outcome read_inputs(const std::vector<Input>& inputs, const InputOptions& options);

// The side of a comparison that stands for the past. It must be whole, and a saved one keeps its own device.
Report read_baseline(const Input& input, InputOptions options);
// Keeps of a saved inspection what --kernel and --arch keep of a build, so that the rest does not seem to be missing.
void narrow_baseline(Report& baseline, const InspectOptions& options);
// Throws where the outcome of reading `input` is no sound baseline.
Report as_baseline(Outcome outcome, const Input& input);

}  // namespace warpbound
