#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "models/base/named_enum.hpp"
#include "models/data/curve.hpp"

namespace warpbound {

WARPBOUND_NAMED_ENUM(Ink, plain, bold, dim, red, green, yellow, blue, magenta)

struct Span {
  std::string text;
  Ink ink = Ink::plain;

  Span(std::string contents, Ink colour = Ink::plain) : text(std::move(contents)), ink(colour) {}  // NOLINT: implicit
  Span(const char* contents, Ink colour = Ink::plain) : text(contents), ink(colour) {}             // NOLINT: implicit
};

using Row = std::vector<Span>;

// Control characters become visible escapes, so that no name can drive a terminal.
std::string printable(std::string_view text);

std::string bar(double fraction, int width = 20);

// Lays text out for a terminal. All text goes through printable().
class Page {
 public:
  explicit Page(bool colour) : colour_(colour) {}

  void line(const Row& spans);
  // Adds one blank line, however often it is called.
  void gap();
  // Wraps the text between words and indents it. Its first line follows `lead`.
  void paragraph(std::string_view text, const Span& lead = "");
  // `alignment` has an l or an r for each column.
  void table(const std::vector<Row>& rows, std::string_view alignment);
  void table(Row header, std::vector<Row> rows, std::string_view alignment);
  // Draws a small column chart of a curve whose y runs from 0 to `top`, and marks the column nearest to `marked_x`.
  void chart(const std::string& title, const Curve& curve, double top, double marked_x, const std::string& first_label,
             const std::string& last_label);

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  bool colour_;
  std::string text_;
};

}  // namespace warpbound
