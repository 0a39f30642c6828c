#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpbound {

// One buffer argument after the first launch.
struct BufferCheck {
  int argument = 0;  // counted from 1
  std::int64_t bytes = 0;
  std::int64_t changed_elements = 0;
  std::int64_t non_finite_elements = 0;  // among the changed ones
};

// Where PC sampling found the warps.
struct LineStalls {
  std::string file;
  int line = 0;
  double share = 0;                       // of all samples
  std::map<std::string, double> reasons;  // each reason's share of this line
  std::optional<std::string> source;
};

// An NVTX range or a framework's operator, with the kernel time that was launched while it was open.
struct Scope {
  std::string name;
  double total_us = 0;
};

// The extra metric of a kernel from a binary, which marks spill instructions but does not hold their bytes.
constexpr std::string_view kSpillInstructions = "spill_instructions";

// Where a launch spent its time and what it wrote. Findings and writers use these; they decide no verdict.
struct Details {
  std::map<std::string, double> extra_metrics;  // those that the user asked for by name
  std::vector<LineStalls> lines;
  std::vector<Scope> scopes;  // most time first; nested ones each have all of it
  std::vector<BufferCheck> buffers;
  std::optional<bool> matches_reference;  // in a sweep: whether the outputs equal the first point's
};

// The size of all buffer arguments together; 0 where they are not known.
double buffer_bytes(const Details& details);

}  // namespace warpbound
