#pragma once

#include "analyzer/simulator/ptx/lexer.hpp"
#include "analyzer/simulator/ptx/syntax.hpp"

namespace warpbound::sim {

// An instruction's operand, or a variable's initial value.
Operand parse_operand(Lexer& lexer);

// Parses the operands up to `closing`, which is taken too.
std::vector<Operand> parse_operands(Lexer& lexer, std::string_view closing);

}  // namespace warpbound::sim
