#pragma once

#include <string_view>
#include <vector>

#include "models/data/address_stalls.hpp"
#include "models/data/observation.hpp"

namespace warpbound {

// Says whether the file belongs to the toolkit, the system or an installed package, rather than to the user.
bool is_library_path(const std::string& path);

// Sums the samples by source line, the largest share first. The result is empty if the cubin has no line table. Code
// that was inlined from a library is charged to the user's line that called it.
std::vector<LineStalls> stalled_lines(const std::vector<AddressStalls>& addresses, std::string_view cubin);

// Adds the text of the first lines, where the file is on this machine. Reports get shared, so one holds no more source
// than its HTML page shows.
void add_source_text(std::vector<LineStalls>& lines);

}  // namespace warpbound
