#pragma once

#include <functional>

#include "analyzer/simulator/code/address_map.hpp"
#include "analyzer/simulator/code/program.hpp"
#include "analyzer/simulator/ptx/syntax.hpp"

namespace warpbound::sim {

// Code that is inlined from such a file is charged to the line that called it.
using IsLibrary = std::function<bool(const std::string& path)>;

// Global variables get addresses from `first_global` up. Throws an InputError for a name that is not declared, or
// operands that cannot be an instruction's.
Program decode(const PtxModule& module, const std::string& kernel, std::uint64_t first_global = kBufferSpacing,
               const IsLibrary& is_library = {});

}  // namespace warpbound::sim
