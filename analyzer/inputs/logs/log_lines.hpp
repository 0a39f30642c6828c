#pragma once

#include <functional>
#include <string_view>

#include "analyzer/inputs/logs/log_messages.hpp"

namespace warpbound {

// Visits each message as its tool printed it: wrapped lines are joined, and lines that were run together are split. The
// visitor may set `is_done` to skip the rest of the text.
void visit_log_lines(std::string_view text, const std::function<void(const LogLine&)>& visit,
                     const bool& is_done = false);

}  // namespace warpbound
