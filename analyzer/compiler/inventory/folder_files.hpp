#pragma once

#include <filesystem>
#include <vector>

#include "models/base/errors.hpp"

namespace warpbound {

// The regular files at any depth, in order of their names. A library and the links to it are one file, and links to
// folders are not followed. A folder that cannot be listed adds a failure.
std::vector<std::filesystem::path> files_under(const std::filesystem::path& folder, std::vector<Error>& failures);

}  // namespace warpbound
