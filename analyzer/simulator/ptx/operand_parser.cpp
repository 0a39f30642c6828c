#include "analyzer/simulator/ptx/operand_parser.hpp"

#include <bit>
#include <charconv>

#include "analyzer/simulator/ptx/constants.hpp"
#include "models/base/strings.hpp"
#include "models/data/architecture.hpp"

namespace warpbound::sim {
namespace {

using Form = Operand::Form;

// Bounds the recursion. Compilers nest two deep, and macros in inline assembly a few more.
constexpr int kDeepestOperand = 48;

Operand nested_operand(Lexer& lexer, int depth);

std::vector<Operand> nested_operands(Lexer& lexer, std::string_view closing, int depth) {
  std::vector<Operand> operands;
  if (lexer.accept(closing)) return operands;
  do {
    operands.push_back(nested_operand(lexer, depth));
  } while (lexer.accept(","));
  lexer.expect(closing);
  return operands;
}

Operand number(Lexer& lexer) {
  const std::string_view word = lexer.peek();
  const char* end = word.data() + word.size();
  const int prefix = word.size() > 2 && word[0] == '0' ? word[1] | 0x20 : 0;
  Operand operand{.form = Form::integer};
  if (prefix == 'f' || prefix == 'd') {
    operand.form = prefix == 'f' ? Form::single : Form::real;
    if (word.size() != (prefix == 'f' ? 10 : 18) || std::from_chars(word.data() + 2, end, operand.bits, 16).ptr != end)
      lexer.fail_expecting("a floating-point number's bits");
  } else if (prefix != 'x' && word.find_first_of(".eE") != std::string_view::npos) {
    double value = 0;
    if (std::from_chars(word.data(), end, value).ptr != end) lexer.fail_expecting("a number");
    operand = {.form = Form::real, .bits = std::bit_cast<std::uint64_t>(value)};
  } else {
    operand.bits = lexer.integer();
    operand.is_unsigned = word.ends_with('U') || operand.bits >> 63 != 0;
    return operand;
  }
  lexer.take();
  return operand;
}

// Parentheses hold a call's arguments, or group a part of an expression.
Operand ungrouped(Operand operand) {
  while (operand.form == Form::list && operand.parts.size() == 1) operand = Operand(operand.parts[0]);
  return operand;
}

Operand result_of(std::optional<Operand> result, std::string_view sign, const Lexer& lexer) {
  if (!result) lexer.fail(concat("'", sign, "' cannot be applied to these operands"));
  return std::move(*result);
}

// 0xFF00(value) is the second byte of a number or an address.
Operand masked(std::uint64_t mask, Lexer& lexer, int depth) {
  Operand operand = ungrouped(nested_operand(lexer, depth + 1));
  lexer.expect(")");
  operand.byte = static_cast<std::int8_t>(std::countr_zero(mask) / 8 % 8);
  return operand;
}

Operand named_term(Lexer& lexer, int depth) {
  Operand operand{.name = std::string(lexer.name())};
  if (operand.name == "WARP_SZ") return {.form = Form::integer, .bits = kWarpSize};
  if (operand.name == "generic" && lexer.accept("(")) {
    operand = {.is_generic = true, .name = std::string(lexer.name())};
    lexer.expect(")");
  } else if (lexer.accept("[")) {
    operand.form = Form::element;
    operand.parts = {ungrouped(nested_operand(lexer, depth + 1))};
    lexer.expect("]");
  }
  return operand;
}

Operand term(Lexer& lexer, int depth) {
  if (depth > kDeepestOperand) lexer.fail("an operand is nested too deeply");
  for (const std::string_view sign : {"-", "+", "!", "~"}) {
    if (lexer.accept(sign)) return result_of(computed(sign, ungrouped(term(lexer, depth + 1))), sign, lexer);
  }
  if (lexer.accept("{")) return {.form = Form::list, .parts = nested_operands(lexer, "}", depth + 1)};
  if (lexer.accept("(")) {
    if (lexer.peek() != ".s64" && lexer.peek() != ".u64")
      return {.form = Form::list, .parts = nested_operands(lexer, ")", depth + 1)};
    const bool is_unsigned = lexer.take() == ".u64";
    lexer.expect(")");
    Operand operand = ungrouped(term(lexer, depth + 1));
    operand.is_unsigned = is_unsigned;
    return operand;
  }
  if (lexer.accept("[")) {
    const std::vector<Operand> parts = nested_operands(lexer, "]", depth + 1);
    const Operand start = parts.empty() ? Operand{.form = Form::list} : ungrouped(parts[0]);
    if (start.form != Form::name && start.form != Form::integer)
      lexer.fail("an address must start with a name or a number");
    return {.form = Form::address, .name = start.name, .bits = start.bits, .parts = {parts.begin() + 1, parts.end()}};
  }
  if (!lexer.at_number()) return named_term(lexer, depth);
  const Operand operand = number(lexer);
  return operand.form == Form::integer && lexer.accept("(") ? masked(operand.bits, lexer, depth) : operand;
}

// Parses an expression with the operators that bind tighter than `weakest`.
Operand expression(Lexer& lexer, int weakest, int depth) {
  Operand left = term(lexer, depth);
  for (int joined = 0; precedence_of(lexer.peek()) > weakest; joined += left.form == Form::list ? 1 : 0) {
    const std::string_view sign = lexer.take();
    Operand right = ungrouped(expression(lexer, precedence_of(sign), depth + joined + 1));
    left = result_of(computed(ungrouped(std::move(left)), sign, std::move(right)), sign, lexer);
  }
  return left;
}

Operand nested_operand(Lexer& lexer, int depth) {
  Operand operand = expression(lexer, 0, depth);
  if (!lexer.accept("?")) return operand;
  Operand first = nested_operand(lexer, depth + 1);
  lexer.expect(":");
  Operand second = nested_operand(lexer, depth + 1);
  return ungrouped(std::move(operand)).bits != 0 ? std::move(first) : std::move(second);
}

}  // namespace

Operand parse_operand(Lexer& lexer) { return nested_operand(lexer, 0); }

std::vector<Operand> parse_operands(Lexer& lexer, std::string_view closing) {
  return nested_operands(lexer, closing, 0);
}

}  // namespace warpbound::sim
