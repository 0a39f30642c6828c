#pragma once

#include <string>

namespace warpbound {

// Turns UTF-8, UTF-16 or UTF-32 into UTF-8 without a byte order mark. Invalid UTF-8 is passed on unchanged.
std::string decode_text(std::string bytes);

}  // namespace warpbound
