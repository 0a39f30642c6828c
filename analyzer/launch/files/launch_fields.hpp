#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "analyzer/launch/files/launch_entry.hpp"

namespace warpbound {

enum class Arity { none, one, many };

// One setting of a launch. Launch files and the command line both set launches through this table.
struct LaunchField {
  std::string_view key;    // in a launch file
  std::string_view flags;  // on the command line
  std::string_view value_name;
  std::string_view help;
  Arity arity;
  // Called once for each value. Paths are relative to `folder`.
  void (*set)(LaunchEntry& launch, std::string_view text, const std::filesystem::path& folder);
};

const std::vector<LaunchField>& launch_fields();

}  // namespace warpbound
