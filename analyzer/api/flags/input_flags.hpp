#pragma once

#include "analyzer/api/flags/command.hpp"

// The flags of commands that take any input: those of `inspect`, and those of `analyze` that are about files.
namespace warpbound {

std::vector<Flag> input_flags();

// Throws for a flag that applies to none of the inputs.
InputOptions input_options_from(const Arguments& arguments, const Client& client, const std::vector<Input>& inputs);

}  // namespace warpbound
