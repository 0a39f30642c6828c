#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "models/data/report.hpp"

namespace warpbound {

using Cells = std::vector<std::string>;

// Unless verbose, the table is cut to its share of a comment on GitHub. Without rows, the result is empty.
std::string markdown_table(std::string_view heading, const std::vector<Cells>& rows, bool verbose);

// Writes a section for each profiled program.
std::string markdown_programs(const Report& report, bool verbose);

}  // namespace warpbound
