#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace warpbound {

// What `profile` tells the injected library, through the environment.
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
  std::optional<std::string> lines_folder;  // set for --lines: where each process leaves its stalls and cubins

  // Named metrics and replay are for every kernel, which leaves samples nothing to add.
  [[nodiscard]] bool samples() const { return counters && !replay && metrics.empty(); }
  [[nodiscard]] bool counts() const { return counters && !sample_only; }
};

constexpr const char* kSettingsVariable = "WARPBOUND_PROFILE_SETTINGS";

std::string settings_text(const ProfileSettings& settings);
ProfileSettings read_settings(const std::string& text);

}  // namespace warpbound
