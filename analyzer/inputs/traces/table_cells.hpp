#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analyzer/inputs/traces/table_header.hpp"

namespace warpbound {

// Returns where each run of dashes begins in the line under a header, and nothing for any other line.
std::vector<std::size_t> ruler_starts(std::string_view line);

// Cuts a line into cells, which may be more or fewer than the header's. In text, only a ruler shows which are empty.
std::vector<std::string> row_cells(std::string_view line, const TableHeader& header,
                                   const std::vector<std::size_t>& ruler);

// Says whether a cell begins like a number, as "12.5us", "(64 1 1)" and "1,024" do.
bool looks_numeric(std::string_view cell);

}  // namespace warpbound
