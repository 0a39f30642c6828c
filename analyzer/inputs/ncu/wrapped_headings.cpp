#include "analyzer/inputs/ncu/wrapped_headings.hpp"

#include <algorithm>
#include <cctype>
#include <deque>
#include <tuple>

#include "analyzer/inputs/ncu/text_lines.hpp"
#include "analyzer/inputs/text/plain_line.hpp"
#include "analyzer/inputs/text/records.hpp"
#include "models/base/demangle.hpp"
#include "models/base/strings.hpp"
#include "support/regex.hpp"

namespace warpbound {
namespace {

constexpr std::size_t kMostHeadingLines = 128;  // CUTLASS's names reach 10,000 characters.
constexpr std::size_t kNarrowestTerminal = 40;

// A line may be broken at a space, which is then lost, or within a word. A heading has spaces only in these places.
bool had_space_between(std::string_view before, std::string_view after) {
  if (before.ends_with(',') || (before.ends_with(')') && after.starts_with('('))) return true;
  if (after.starts_with('(')) return regex_matches<R"(^\(\d)">(after) && !before.ends_with(")x");
  // Earlier releases print the time of day after the date.
  if (regex_matches<R"(^\d\d:(?!:))">(after)) return true;
  if (after.starts_with('*')) return !before.ends_with('*');
  return after.starts_with("const ") ||
         (in_identifier(after.front()) &&
          regex_matches<R"(\b(void|const|volatile|(un)?signed|long|short)"
                        R"(|Context|Stream|Device|CC|Invocations|Block|Grid|Size)$)">(before));
}

// Says whether the text could be a kernel's whole name: its brackets pair up, and only a return type precedes it.
bool is_whole_name(std::string_view name) {
  int depth = 0, spaces = 0;
  for (const char letter : name) {
    depth += letter == '(' || letter == '<' ? 1 : letter == ')' || letter == '>' ? -1 : 0;
    spaces += depth == 0 && letter == ' ' ? 1 : 0;
    if (depth < 0 || (depth == 0 && letter == ',')) return false;
  }
  return !name.empty() && depth == 0 && spaces <= 1 && !contains(name, ")x(") &&
         (std::isalpha(static_cast<unsigned char>(name[0])) != 0 || name[0] == '_' || name.starts_with("<unnamed>"));
}

class HeadingJoiner {
 public:
  std::string join_all(std::string_view text) {
    while (!text.empty()) {
      const std::string_view rest = text;
      const std::string_view line = take_text_line(text);
      const std::size_t table = std::min({line.find("Section: "), line.find("Metric Name"), line.find("-----")});
      if (table != std::string_view::npos && may_end_heading()) join_heading(plain_line(line.substr(0, table)));
      held_.push_back(rest.substr(0, rest.size() - text.size()));
      const bool is_no_part = table != std::string_view::npos || contains(line, "==PROF==") || contains(line, "@");
      release(is_no_part ? 0 : kMostHeadingLines);
    }
    release(0);
    return std::move(joined_);
  }

 private:
  void release(std::size_t kept) {
    for (; held_.size() > kept; held_.pop_front()) joined_ += held_.front();
  }

  // A heading has commas. This check avoids trying to join a table's rows, which also precede a line of dashes.
  [[nodiscard]] bool may_end_heading() const {
    return std::ranges::any_of(held_, [](std::string_view line) { return contains(line, ", "); });
  }

  // `margin` is what stands before the table that follows: an indent, and perhaps the marks of a quotation.
  void join_heading(std::string_view margin) {
    std::string heading;
    bool found = false;
    std::string whole;
    std::size_t first = held_.size(), parts = 0;
    bool is_indented = false;
    for (std::size_t place = held_.size(); place-- > 0;) {
      const std::string line = plain_line(held_[place]);
      std::string_view part = trim(line);
      if (part.starts_with(trim(margin))) part = trim(part.substr(trim(margin).size()));
      if (part.empty()) continue;
      // Once a heading is complete, an earlier line joins it only if that line shows a sign of wrapping.
      const bool is_broken_off = part == "void" || contains(part, ")x(") ||
                                 (margin.starts_with(' ') && !is_indented && line.size() >= kNarrowestTerminal);
      if (found && !is_broken_off) break;
      heading = concat(part, !heading.empty() && had_space_between(part, heading) ? " " : "", heading);
      is_indented = line.starts_with("  ");
      ++parts;
      if (const auto launch = launch_heading(heading); launch && is_whole_name(launch->kernel)) {
        found = true;
        if (parts > 1) std::tie(whole, first) = std::pair(heading, place);
      }
    }
    if (whole.empty()) return;
    const std::size_t lines = held_.size() - first;
    held_.resize(first);
    release(0);
    joined_ += whole + std::string(lines, '\n');
  }

  std::deque<std::string_view> held_;  // The last lines, with their line ends.
  std::string joined_;
};

}  // namespace

std::string with_whole_headings(std::string_view text) { return HeadingJoiner().join_all(text); }

}  // namespace warpbound
