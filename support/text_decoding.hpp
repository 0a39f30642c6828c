#pragma once

#include <string>

namespace warpbound {

// UTF-8 without a byte order mark, from UTF-8, UTF-16 or UTF-32. Bytes that are meant as UTF-8 stay as they are.
std::string decode_text(std::string bytes);

}  // namespace warpbound
