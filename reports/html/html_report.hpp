#pragma once

#include <string>

#include "reports/formats.hpp"

namespace warpbound {

// One file that needs no network: the report as data, and the scripts in page/ that draw it.
std::string html_report(const Report& report, const WriterOptions& options);

}  // namespace warpbound
