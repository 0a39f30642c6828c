#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace warpbound {

// Lists the folders where a CUDA Toolkit may be, the most specific first.
std::vector<std::filesystem::path> toolkit_roots();

// Looks on PATH, and then in those toolkits.
std::optional<std::filesystem::path> find_toolkit_program(const std::string& name);

}  // namespace warpbound
