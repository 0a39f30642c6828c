#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "models/data/report.hpp"

namespace warpbound {

// An export as a report that has yet to be assessed. Without `device`, each GPU gets the best profile that the
// export's attributes lead to.
Report import_ncu_export(std::string_view text, const std::optional<DeviceProfile>& device);

// The CSV export of a .ncu-rep file, which only ncu can read.
std::string export_with_ncu(const std::filesystem::path& path);

}  // namespace warpbound
