#pragma once

#include "analyzer/cli/command.hpp"
#include "analyzer/workflows/inspect.hpp"

// The flags of every command that reads binaries, logs and sources.
namespace warpbound {

std::vector<Flag> inspect_flags();
InspectOptions inspect_options_from(const Arguments& arguments);

}  // namespace warpbound
