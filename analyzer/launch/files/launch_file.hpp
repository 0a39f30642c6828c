#pragma once

#include <filesystem>
#include <vector>

#include "analyzer/launch/files/launch_entry.hpp"
#include "support/json_text.hpp"

namespace warpbound {

// One object or a list of them. Paths in it are relative to `folder`.
std::vector<LaunchEntry> read_launches(const Json& document, const std::filesystem::path& folder);

// Gives the launch a name if it has none, and refuses settings that contradict each other.
void finish_launch(LaunchEntry& launch);

std::vector<LaunchEntry> read_launch_file(const std::filesystem::path& path);

}  // namespace warpbound
