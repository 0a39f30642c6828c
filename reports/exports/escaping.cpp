#include "reports/exports/escaping.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cstdint>
#include <nlohmann/json.hpp>

#include "models/base/strings.hpp"
#include "reports/text/page.hpp"
#include "support/json_text.hpp"

namespace warpbound {
namespace {

// A comment on GitHub holds 65,536 characters, of which one cell should not take much.
constexpr std::size_t kMostMarkdownBytes = 2000;
// Excel's cells hold 32,767 characters, and one may go to a leading apostrophe.
constexpr std::size_t kMostCellBytes = 32'766;
// Mimir and Grafana Cloud drop a series with a longer label.
constexpr std::size_t kMostLabelBytes = 2048;

std::string with_backslashes(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char letter : text) {
    if (special.find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

}  // namespace

std::string clean_text(std::string_view text) {
  if (std::all_of(text.begin(), text.end(), [](unsigned char byte) { return byte < 0x80; })) return printable(text);
  std::string valid = Json::parse(json_text(text));  // The JSON writer replaces what is not UTF-8.
  // XML forbids these two code points.
  for (const std::string_view forbidden : {"\uFFFE", "\uFFFF"}) valid = replace_all(valid, forbidden, "\uFFFD");
  return printable(valid);
}

// This is FNV-1a, because std::hash may differ between builds.
std::string fingerprint(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char byte : text) hash = (hash ^ byte) * 0x100000001b3;
  std::array<char, 16> digits{};
  return {digits.begin(), std::to_chars(digits.begin(), digits.end(), hash, 16).ptr};
}

std::string fitted_text(std::string_view text, std::size_t most_bytes) {
  std::string clean = clean_text(text);
  if (clean.size() <= most_bytes) return clean;
  const std::string mark = fingerprint(text);
  return shortened(clean, most_bytes - mark.size()) + mark;
}

std::string xml_text(std::string_view text) {
  std::string escaped = replace_all(clean_text(text), "&", "&amp;");
  return replace_all(replace_all(replace_all(escaped, "<", "&lt;"), ">", "&gt;"), "\"", "&quot;");
}

std::string markdown_text(std::string_view text) {
  return with_backslashes(fitted_text(text, kMostMarkdownBytes), "\\`*_[]<>|~&$#@!");
}

// In a code span, a name is also safe from becoming a link, a mention or an emoji.
std::string markdown_code(std::string_view text) {
  if (text.empty()) return "";
  const std::string code = with_backslashes(fitted_text(text, kMostMarkdownBytes), "|");
  std::string fence = "`";
  while (contains(code, fence)) fence += '`';
  const std::string_view margin = fence.size() > 1 ? " " : "";
  return concat(fence, margin, code, margin, fence);
}

std::string csv_text(std::string_view text) {
  std::string cell = fitted_text(text, kMostCellBytes);
  // A spreadsheet would run it as a formula.
  if (!trim(cell).empty() && contains("=+-@", trim(cell).substr(0, 1))) cell.insert(0, "'");
  if (cell.find_first_of(",;\"") == std::string::npos) return cell;
  return concat("\"", replace_all(cell, "\"", "\"\""), "\"");
}

std::string metric_label_text(std::string_view text) {
  return with_backslashes(fitted_text(text, kMostLabelBytes), "\\\"");
}

std::string uri_path_text(std::string_view path) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char letter : replace_all(std::string(path), "\\", "/")) {
    const auto byte = static_cast<unsigned char>(letter);
    if (std::isalnum(byte) != 0 || contains("/-._~", {&letter, 1})) {
      uri += letter;
    } else {
      uri += {'%', digits[byte / 16], digits[byte % 16]};
    }
  }
  return uri;
}

}  // namespace warpbound
