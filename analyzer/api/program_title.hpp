#pragma once

#include <span>
#include <string>

namespace warpbound {

// Returns what a report keeps of a command line: the program, and the script or module that it runs. Any other word may
// be a secret, so one is kept only if the program is known to take it for its script.
std::string program_title(std::span<const std::string> words);

}  // namespace warpbound
