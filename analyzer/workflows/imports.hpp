#pragma once

#include <filesystem>

#include "models/report.hpp"

namespace warpbound {

// Other profilers' recordings as reports that have yet to be assessed.

// Without `device`, each GPU gets the best profile that the export's attributes lead to.
Report import_ncu_export(std::string_view text, const std::optional<DeviceProfile>& device);
Report import_pytorch_trace(const std::filesystem::path& path);

// The CSV export of a .ncu-rep file, which only ncu can read.
std::string export_with_ncu(const std::filesystem::path& path);

}  // namespace warpbound
