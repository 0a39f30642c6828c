#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/data/observation.hpp"

namespace warpbound {

// What is recorded: a whole program, or from within it a block of code, or a function that is called again and again.
WARPBOUND_NAMED_ENUM(Extent, program, block, function)

// What the injected library is told, by `profile` through the environment or by the Python package.
struct ProfileSettings {
  std::string folder;  // where each process keeps its report up to date
  std::string command;
  std::string run_tag;  // part of the files' names, so that this run's files can be told from others'
  bool counters = true;
  bool replay = false;
  std::optional<std::string> kernel;  // a regular expression
  std::int64_t skip = 0;
  std::optional<std::string> nvtx_range;
  std::vector<std::string> metrics;
  bool sample_only = false;
  bool prove = false;
  std::optional<std::string> lines_folder;  // set for --lines: where each process leaves its stalls
  Extent extent = Extent::program;
  std::optional<CacheState> cache;          // at the start of each call of a function
  bool may_have_idled = false;              // so that the GPU's clocks have to rise before a function is timed
  std::optional<std::string> cubin_folder;  // where each process leaves the cubins that have debugging information
  bool count = false;                       // even with peers
  bool has_peers = false;                   // known beforehand to work with other ranks or GPUs
  bool has_setup = false;                   // work between a function's calls that is not recorded

  // Named metrics and replay are for every kernel, which leaves samples nothing to add.
  [[nodiscard]] bool samples() const { return counters && !replay && metrics.empty(); }
  [[nodiscard]] bool counts() const { return counters && !sample_only; }
  [[nodiscard]] bool admits_only_some() const { return skip > 0 || nvtx_range || has_setup; }
  [[nodiscard]] bool asks_to_count() const { return count || replay || !metrics.empty(); }
};

constexpr const char* kSettingsVariable = "WARPBOUND_PROFILE_SETTINGS";

// The run tag of a function's very first call, which alone is sure to find its inputs unused.
constexpr std::string_view kFirstCallTag = "first";

// Throws for settings that contradict each other.
void validate(const ProfileSettings& settings);

std::string settings_text(const ProfileSettings& settings);
ProfileSettings read_settings(const std::string& text);

}  // namespace warpbound
