#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace warpbound::sim {

// Cuts PTX into words (names, directives, opcodes, numbers), quoted strings and signs.
class Lexer {
 public:
  explicit Lexer(std::string_view text) : rest_(text) { advance(); }

  [[nodiscard]] std::string_view peek() const { return token_; }  // empty at the end
  [[nodiscard]] int line() const { return line_; }
  [[nodiscard]] bool at_number() const;
  [[nodiscard]] bool at_name() const;

  std::string_view take();
  bool accept(std::string_view token);
  void expect(std::string_view token);
  std::string_view name();
  std::string quoted();
  std::uint64_t integer();
  // A whole number from 0 to `most`.
  std::int64_t count(std::int64_t most, std::string_view what);
  void skip_line(int line);
  void skip_past(std::string_view token);
  // Skips to the next such mark that is not within further braces or parentheses.
  void skip_to(std::string_view token);

  // Throws an InputError that names the line.
  [[noreturn]] void fail(std::string_view problem) const;
  [[noreturn]] void fail_expecting(std::string_view what) const;

 private:
  void skip_blanks();
  void advance();

  std::string_view rest_;
  std::string_view token_;
  int line_ = 1;
};

}  // namespace warpbound::sim
