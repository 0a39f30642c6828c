#pragma once

#include <span>
#include <string>

namespace warpbound {

// What a report keeps of a command line: the program, and the script or module that it runs. Any other word may be a
// secret, so one is kept only where the program is known to take it for its script.
std::string program_title(std::span<const std::string> words);

}  // namespace warpbound
