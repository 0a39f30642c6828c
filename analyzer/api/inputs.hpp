#pragma once

#include <vector>

#include "analyzer/api/launch_settings.hpp"
#include "analyzer/api/workflows/analyze.hpp"
#include "analyzer/api/workflows/inspect.hpp"

namespace warpbound {

// Says how `diff` and `check` turn inputs of any kind into a report.
struct InputOptions {
  InspectOptions inspect;
  AnalyzeOptions analyze;
  LaunchSettings launch;  // If there are any, code is launched rather than inspected.

  [[nodiscard]] bool launches(const Input& input) const {
    return !launch.empty() && (input.holds_code() || input.kind == InputKind::launches);
  }
};

// Joins the inputs into one report. An input that is launched must be the only one.
Outcome read_inputs(const std::vector<Input>& inputs, const InputOptions& options);

// Reads the old side of a comparison, and throws unless it is complete. A saved report keeps its own device.
Report read_baseline(const Input& input, InputOptions options);

// Analyzes launches that `options.only` has already selected.
Outcome analyze_chosen(std::vector<LaunchEntry> launches, AnalyzeOptions options);

}  // namespace warpbound
