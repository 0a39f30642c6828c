#pragma once

#include <string>

#include "reports/formats.hpp"

// Formats for other programs. None holds a date or a host's name, so equal reports give equal bytes.
namespace warpbound {

// Writes one line of JSON, of under 2 KB.
std::string brief_report(const Report& report, const WriterOptions& options);

std::string markdown_report(const Report& report, const WriterOptions& options);
std::string junit_report(const Report& report, const WriterOptions& options);
std::string sarif_report(const Report& report, const WriterOptions& options);
std::string csv_report(const Report& report, const WriterOptions& options);
std::string openmetrics_report(const Report& report, const WriterOptions& options);
std::string bencher_report(const Report& report, const WriterOptions& options);

// These two are for github-action-benchmark, which takes one direction per file.
std::string smaller_is_better_report(const Report& report, const WriterOptions& options);
std::string bigger_is_better_report(const Report& report, const WriterOptions& options);

}  // namespace warpbound
