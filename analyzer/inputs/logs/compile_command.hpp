#pragma once

#include <optional>
#include <string_view>

namespace warpbound {

// The flags of an echoed command that affect the records after it.
struct CompileCommand {
  bool debug = false;        // It has -G without -dopt=on.
  bool relocatable = false;  // It has -rdc.
};

// The result is unset unless the line runs nvcc on a source or ptxas on PTX.
std::optional<CompileCommand> compile_command_in(std::string_view line);

}  // namespace warpbound
