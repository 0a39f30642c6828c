#include "reports/text/page.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"

namespace warpbound {
namespace {

constexpr std::size_t kPageWidth = 100;

std::size_t width_of(std::string_view text) {
  return std::count_if(text.begin(), text.end(), [](unsigned char byte) { return (byte & 0xC0) != 0x80; });
}

std::string repeated(std::string_view piece, std::size_t count) {
  std::string text;
  for (; count > 0; --count) text += piece;
  return text;
}

}  // namespace

std::string printable(std::string_view text) {
  constexpr std::string_view hex = "0123456789abcdef";
  std::string safe;
  for (std::size_t at = 0; at < text.size(); ++at) {
    auto byte = static_cast<unsigned char>(text[at]);
    // U+0080 to U+009F are controls too.
    const bool is_c1 =
        byte == 0xC2 && at + 1 < text.size() && (static_cast<unsigned char>(text[at + 1]) & 0xE0) == 0x80;
    if (is_c1) byte = static_cast<unsigned char>(text[++at]);
    if (is_c1 || byte < 0x20 || byte == 0x7F) {
      safe += {'\\', 'x', hex[byte >> 4], hex[byte & 15]};
    } else {
      safe += text[at];
    }
  }
  return safe;
}

std::string bar(double fraction, int width) {
  const auto filled = static_cast<std::size_t>(std::lround(std::clamp(fraction, 0.0, 1.0) * width));
  return repeated("█", filled) + repeated("░", width - filled);
}

void Page::line(const Row& spans) {
  constexpr auto codes = enum_table<Ink, std::string_view>({{Ink::plain, ""},
                                                            {Ink::bold, "1"},
                                                            {Ink::dim, "2"},
                                                            {Ink::red, "1;31"},
                                                            {Ink::green, "1;32"},
                                                            {Ink::yellow, "1;33"},
                                                            {Ink::blue, "1;34"},
                                                            {Ink::magenta, "1;35"}});
  for (const Span& span : spans) {
    const bool inked = colour_ && span.ink != Ink::plain && !span.text.empty();
    text_ += inked ? concat("\x1b[", codes[span.ink], "m", printable(span.text), "\x1b[0m") : printable(span.text);
  }
  while (text_.ends_with(' ')) text_.pop_back();
  text_ += '\n';
}

void Page::gap() {
  if (!text_.empty() && !text_.ends_with("\n\n")) text_ += '\n';
}

void Page::paragraph(std::string_view text, const Span& lead) {
  const std::size_t indent = 2 + width_of(lead.text);
  Row row{"  ", lead, ""};
  for (const std::string_view source_line : split(text, '\n')) {
    for (const std::string_view word : split(source_line, ' ')) {
      if (!row.back().text.empty() && indent + width_of(row.back().text) + width_of(word) > kPageWidth) {
        line(row);
        row = {std::string(indent, ' '), ""};
      }
      row.back().text += concat(word, " ");
    }
    line(row);
    row = {std::string(indent, ' '), ""};
  }
}

void Page::table(const std::vector<Row>& rows, std::string_view alignment) {
  std::vector<std::size_t> widths(alignment.size());
  for (const Row& row : rows) {
    // The last cell of a short row may run on, as a message does that spans several columns.
    const std::size_t aligned = row.size() < widths.size() && !row.empty() ? row.size() - 1 : row.size();
    for (std::size_t column = 0; column < aligned; ++column) {
      widths.at(column) = std::max(widths.at(column), width_of(printable(row[column].text)));
    }
  }
  for (const Row& row : rows) {
    Row spans;
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::size_t width = width_of(printable(row[column].text));
      if (widths[column] == 0 && width == 0) continue;
      const std::string padding(widths[column] - std::min(width, widths[column]), ' ');
      const bool right = alignment[column] == 'r';
      spans.insert(spans.end(), {right ? "  " + padding : "  ", row[column], right ? "" : padding});
    }
    line(spans);
  }
}

void Page::table(Row header, std::vector<Row> rows, std::string_view alignment) {
  for (Span& cell : header) cell.ink = Ink::dim;
  rows.insert(rows.begin(), std::move(header));
  table(rows, alignment);
}

void Page::chart(const std::string& title, const Curve& curve, double top, double marked_x,
                 const std::string& first_label, const std::string& last_label) {
  constexpr std::array<std::string_view, 9> eighths{" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  constexpr int height = 2;
  constexpr std::size_t columns = 64;
  const auto& points = curve.points;
  if (points.empty()) return;
  const auto point_at = [&](std::size_t column) { return points[column * points.size() / columns]; };
  for (int level = height - 1; level >= 0; --level) {
    std::string drawn;
    for (std::size_t column = 0; column < columns; ++column) {
      drawn += eighths[std::lround(8 * std::clamp(point_at(column)[1] / top * height - level, 0.0, 1.0))];
    }
    const std::string label = level == height - 1 ? title : "";
    line({"  " + label + std::string(15 - std::min<std::size_t>(14, label.size()), ' '), {drawn, Ink::blue}});
  }
  std::size_t marked = 0;
  while (marked + 1 < columns && point_at(marked)[0] < marked_x) ++marked;
  const std::size_t margin = 17 - std::min<std::size_t>(16, first_label.size() + 1);
  line({std::string(margin, ' '),
        {first_label + " ", Ink::dim},
        std::string(marked, ' '),
        {"^", Ink::bold},
        std::string(columns - marked, ' '),
        {last_label, Ink::dim}});
}

}  // namespace warpbound
