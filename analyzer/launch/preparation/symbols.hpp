#pragma once

#include "analyzer/compiler/compiler.hpp"
#include "analyzer/launch/files/arguments.hpp"
#include "analyzer/simulator/ptx/syntax.hpp"

namespace warpbound {

// Finds each variable in the cubin, gives the symbol its spelling there, and checks the value against its size and
// type.
std::vector<Symbol> resolved(std::vector<Symbol> symbols, const Module& module, const sim::PtxModule& ptx);

}  // namespace warpbound
