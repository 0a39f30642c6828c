#pragma once

#include "analyzer/api/flags/command.hpp"
#include "models/base/named_enum.hpp"

namespace warpbound {

WARPBOUND_NAMED_ENUM(Shell, bash, zsh, fish)

// Completes commands, flags, and the values that come from a fixed list; anything else is taken for a file.
std::string completion_script(Shell shell, const std::vector<Usage>& commands);

}  // namespace warpbound
