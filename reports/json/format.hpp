#pragma once

#include <string>

#include "models/data/report.hpp"
#include "support/json_text.hpp"

namespace warpbound {

constexpr int kFormatVersion = 1;
constexpr std::string_view kReportFormat = "warpbound-report";
constexpr std::string_view kProfileFormat = "warpbound-device";

std::string report_json(const Report& report);
std::string profile_json(const DeviceProfile& profile);

bool is_report(const Json& document);
Report read_report(const Json& document);

// Takes a profile, or a report with one device, as `calibrate -o` writes it.
DeviceProfile read_profile(const Json& document);

// Returns the JSON Schema of reports.
std::string report_schema();

}  // namespace warpbound
