#pragma once

#include <string>
#include <string_view>

namespace warpbound {

// Undoes what terminals, CI and web pages do to a line: colour codes, timestamps, HTML entities, and spaces and quotes
// other than ASCII's.
std::string plain_line(std::string_view line);

}  // namespace warpbound
