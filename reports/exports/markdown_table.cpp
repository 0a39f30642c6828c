#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"
#include "reports/exports/markdown_parts.hpp"

namespace warpbound {

std::string markdown_table(std::string_view heading, const std::vector<Cells>& rows, bool verbose) {
  // A comment on GitHub holds 65,536 characters, and a report has up to four long tables besides its programs.
  constexpr std::size_t table_bytes = 11000;
  if (rows.empty()) return "";
  std::string text(heading);
  std::size_t shown = 0;
  for (; shown < rows.size() && (verbose || text.size() < table_bytes); ++shown)
    text += concat("| ", join(rows[shown], " | "), " |\n");
  if (shown < rows.size())
    text += concat("\nAnd ", count_text(static_cast<std::int64_t>(rows.size() - shown)), " more; `-v` lists all.\n");
  return text + "\n";
}

}  // namespace warpbound
