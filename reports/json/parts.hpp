#pragma once

#include "models/data/report.hpp"
#include "support/json_text.hpp"

// The report format in pieces, for writers that carry it inside another format.
namespace warpbound {

// The head is everything but the kernels.
Json report_head(const Report& report);
Json kernel_json(const KernelReport& kernel);

// These give the same parts as text, several times faster.
std::string report_head_text(const Report& report);
std::string kernel_json_text(const KernelReport& kernel);

}  // namespace warpbound
