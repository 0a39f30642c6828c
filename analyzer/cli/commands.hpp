#pragma once

#include <functional>

#include "analyzer/api/flags/command.hpp"

namespace warpbound {

// A command as the program offers it.
struct Subcommand {
  Usage usage;
  std::function<int(const Arguments& arguments)> run;  // It returns the exit status.
};

// Returns the API's commands with the flags for output added, and `schema` and `completion`, sorted by name.
std::vector<Subcommand> all_commands();

int run_command_line(int argc, const char* const* argv);

}  // namespace warpbound
