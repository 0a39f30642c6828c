#pragma once

#include <string_view>

namespace warpbound {

// Both take a trimmed line that is neither the assembler's nor the linker's.
bool tells_of_failure(std::string_view line);
bool tells_of_omission(std::string_view line);

}  // namespace warpbound
