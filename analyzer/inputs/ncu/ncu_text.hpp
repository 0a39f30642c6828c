#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analyzer/inputs/ncu/ncu_launch.hpp"

// These read what Nsight Compute prints without --csv: any page's tables, whole or in part, among other output.
namespace warpbound {

bool has_ncu_text(std::string_view text);
std::vector<NcuLaunch> read_ncu_text(std::string_view text);

// Says whether Nsight Compute ran, whatever came of it.
bool has_ncu_messages(std::string_view text);

// Returns its first message that says that something was not profiled, or "".
std::string ncu_complaint(std::string_view text);

}  // namespace warpbound
