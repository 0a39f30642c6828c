#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "models/data/report.hpp"

namespace warpbound {

// Reads Nsight Compute's CSV or text into a report that has yet to be assessed. A GPU gets no profile if neither the
// export nor `device` settles which it is.
Report import_ncu_export(std::string_view text, const std::optional<DeviceProfile>& device);

// Does the same for a .ncu-rep file, which only ncu can read.
Report import_ncu_report(const std::filesystem::path& path, const std::optional<DeviceProfile>& device);

}  // namespace warpbound
