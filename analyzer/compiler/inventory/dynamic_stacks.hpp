#pragma once

#include <string_view>

#include "analyzer/inputs/binary/cubin.hpp"

namespace warpbound {

// Sets `unbounded_stack` for the kernels that may reach an alloca, which neither a cubin nor a log shows.
void mark_dynamic_stacks(std::string_view ptx, Cubin& cubin);

}  // namespace warpbound
