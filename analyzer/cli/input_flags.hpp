#pragma once

#include "analyzer/cli/command.hpp"
#include "analyzer/workflows/any_input.hpp"

// The flags of commands that take any input: those of `inspect`, and those of `analyze` that are about files.
namespace warpbound {

std::vector<Flag> input_flags();

// Refuses a flag that none of the inputs could heed.
InputOptions input_options_from(const Arguments& arguments, const std::vector<Input>& inputs);

}  // namespace warpbound
