#pragma once

#include <filesystem>
#include <vector>

#include "models/data/report.hpp"

namespace warpbound {

// Loads the report as it was written: nothing is assessed again.
Report load_report(const std::filesystem::path& path);

// Joins every run and kernel of the parts, in order. Equal devices become one, and keys stay unique.
Report merge_reports(std::vector<Report> parts);

}  // namespace warpbound
