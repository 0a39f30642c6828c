#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "models/data/report.hpp"

namespace warpbound {

using Cells = std::vector<std::string>;

// Cut to its share of a comment on GitHub, unless verbose. Empty without rows.
std::string markdown_table(std::string_view heading, const std::vector<Cells>& rows, bool verbose);

// A section for each profiled program.
std::string markdown_programs(const Report& report, bool verbose);

}  // namespace warpbound
