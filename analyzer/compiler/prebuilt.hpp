#pragma once

#include <filesystem>

#include "analyzer/compiler/compiler.hpp"

namespace warpbound {

// The cubin of a binary that a GPU of `arch` would run this kernel from. Without `arch`, the newest that has it.
Module prebuilt_module(const std::filesystem::path& path, const std::string& kernel,
                       const std::optional<std::string>& arch);

}  // namespace warpbound
