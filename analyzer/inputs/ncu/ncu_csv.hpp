#pragma once

#include <string_view>
#include <vector>

#include "analyzer/inputs/ncu/ncu_launch.hpp"

// These read Nsight Compute's CSV, among any other output. It has a row for each metric of each launch (details and
// summaries), a row for each launch (the raw page and the GUI), or a column for each launch (the GUI, transposed).
namespace warpbound {

bool has_ncu_csv(std::string_view text);
std::vector<NcuLaunch> read_ncu_csv(std::string_view text);

}  // namespace warpbound
