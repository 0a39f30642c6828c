#pragma once

#include <functional>
#include <string_view>

#include "analyzer/inputs/logs/log_messages.hpp"

namespace warpbound {

// Each message as its tool printed it: lines that were wrapped are joined, and those that were run together are parted.
void visit_log_lines(std::string_view text, const std::function<void(const LogLine&)>& visit,
                     const bool& is_done = false);

}  // namespace warpbound
