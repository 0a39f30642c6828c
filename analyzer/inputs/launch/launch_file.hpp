#pragma once

#include <filesystem>
#include <vector>

#include "models/data/launch.hpp"
#include "support/json_text.hpp"

namespace warpbound {

// One object or a list of them. Paths in it are relative to `folder`.
std::vector<Launch> read_launches(const Json& document, const std::filesystem::path& folder);

// Gives the launch a name if it has none, and refuses settings that contradict each other.
void finish_launch(Launch& launch);

std::vector<Launch> read_launch_file(const std::filesystem::path& path);

}  // namespace warpbound
