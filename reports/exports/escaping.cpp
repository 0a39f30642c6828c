#include "reports/exports/escaping.hpp"

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>

#include "models/base/strings.hpp"
#include "reports/text/page.hpp"
#include "support/json_text.hpp"

namespace warpbound {
namespace {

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
  // XML forbids these two.
  for (const std::string_view forbidden : {"\uFFFE", "\uFFFF"}) valid = replace_all(valid, forbidden, "\uFFFD");
  return printable(valid);
}

std::string xml_text(std::string_view text) {
  std::string escaped = replace_all(clean_text(text), "&", "&amp;");
  return replace_all(replace_all(replace_all(escaped, "<", "&lt;"), ">", "&gt;"), "\"", "&quot;");
}

std::string markdown_text(std::string_view text) { return with_backslashes(clean_text(text), "\\`*_[]<>|~&$#@!"); }

// In a code span, a name is also safe from becoming a link, a mention or an emoji.
std::string markdown_code(std::string_view text) {
  if (text.empty()) return "";
  const std::string code = with_backslashes(clean_text(text), "|");
  std::string fence = "`";
  while (contains(code, fence)) fence += '`';
  const std::string_view margin = fence.size() > 1 ? " " : "";
  return concat(fence, margin, code, margin, fence);
}

std::string csv_text(std::string_view text) {
  std::string cell = clean_text(text);
  // A spreadsheet would run it as a formula.
  if (!trim(cell).empty() && contains("=+-@", trim(cell).substr(0, 1))) cell.insert(0, "'");
  if (cell.find_first_of(",;\"") == std::string::npos) return cell;
  return concat("\"", replace_all(cell, "\"", "\"\""), "\"");
}

std::string metric_label_text(std::string_view text) { return with_backslashes(clean_text(text), "\\\""); }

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
