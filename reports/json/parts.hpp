#pragma once

#include "models/data/report.hpp"
#include "support/json_text.hpp"

// The report format in pieces, for writers that carry it inside another format.
namespace warpbound {

// Everything but the kernels.
Json report_head(const Report& report);
Json kernel_json(const KernelReport& kernel);

}  // namespace warpbound
