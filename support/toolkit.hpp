#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace warpbound {

// Where a CUDA Toolkit may be, most specific first.
std::vector<std::filesystem::path> toolkit_roots();

// On PATH, or else in one of those toolkits.
std::optional<std::filesystem::path> find_toolkit_program(const std::string& name);

}  // namespace warpbound
