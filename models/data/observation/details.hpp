#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/data/step.hpp"

namespace warpbound {

// The state of one buffer argument after the first launch.
struct BufferCheck {
  int argument = 0;  // Arguments are counted from 1.
  std::int64_t bytes = 0;
  std::int64_t changed_elements = 0;
  std::int64_t non_finite_elements = 0;  // Only changed elements are counted.
};

// The stalls that PC sampling found at one source line.
struct LineStalls {
  std::string file;
  int line = 0;
  double share = 0;                       // The line's share of all samples.
  std::map<std::string, double> reasons;  // Each stall reason's share of this line's samples.
  std::optional<std::string> source;
};

// An NVTX range or a framework's operator, with the kernel time that was launched while it was open.
struct Scope {
  std::string name;
  double total_us = 0;
};

constexpr int kLargestTile = 1 << 20;  // Triton's limit on the elements of a tensor

// How a Triton kernel was compiled to cut up its work.
struct Tiling {
  std::optional<int> stages;
  // The rows and columns of its first product's result; without a product, the shape of its largest load.
  std::vector<int> tile;
  int products = 0;         // in one loop
  int depth = 0;            // of the first product
  int element_bytes = 0;    // of its inputs, or of that load
  bool is_chained = false;  // True if a second product takes the first one's result, as in attention.
  bool reduces = false;     // or scans
  int grid_axes = 0;        // up to the last one whose program id it reads; 0 if that is not known
};

// How a launch's outputs differ from those that its program got. All are 0 if they have the same bits.
struct OutputCheck {
  std::int64_t close_values = 0;  // They differ within the tolerance.
  std::int64_t different_values = 0;
  std::int64_t untyped_bytes = 0;    // They differ, and nothing says of what type they are a part.
  std::int64_t unwritten_bytes = 0;  // The captured kernel writes them, and an edited one does not.

  [[nodiscard]] bool agrees() const { return different_values + untyped_bytes + unwritten_bytes == 0; }
  [[nodiscard]] bool is_exact() const { return agrees() && close_values == 0; }
};

// An edit that changes the time by less than this share has not changed it.
constexpr double kLeastChangeOfPace = 0.02;

// What running a captured launch again has shown.
struct Replay {
  bool is_edited = false;  // It has other code or another shape than in the program.
  std::optional<double> program_time_us;
  std::optional<OutputCheck> outputs;
  // These two are of the launch as it was captured, on the same GPU or simulator as an edited one.
  std::optional<double> original_time_us;
  std::optional<OutputCheck> original_outputs;
  // The captured launch changed no byte, and none of its outputs can be marked, so even an empty kernel would agree.
  bool is_fixed_point = false;
};

// A binary marks its spill instructions but does not give their bytes, so their count is kept as this extra metric.
constexpr std::string_view kSpillInstructions = "spill_instructions";

// Where a launch spent its time and what it wrote. Findings and writers use these; they decide no verdict.
struct Details {
  std::map<std::string, double> extra_metrics;  // The metrics that the user asked for by name.
  std::vector<LineStalls> lines;
  std::vector<Scope> scopes;    // Sorted by time, the most first. A kernel counts in full for each scope around it.
  std::vector<Caller> callers;  // Sorted by time, the most first.
  std::optional<StepShare> step;
  std::vector<BufferCheck> buffers;
  std::optional<Tiling> tiling;
  std::optional<Replay> replay;
  std::optional<std::string> launch_file;  // Set where a sweep of that file would run the same launch.
  std::optional<bool> matches_reference;   // In a sweep, this says whether the outputs equal the first point's.
};

// Returns the total size of the buffer arguments, or 0 where they are not known.
double buffer_bytes(const Details& details);

}  // namespace warpbound
