#pragma once

#include <filesystem>

#include "models/data/report.hpp"

namespace warpbound {

// A trace as a report that has yet to be assessed.
Report import_pytorch_trace(const std::filesystem::path& path);

}  // namespace warpbound
