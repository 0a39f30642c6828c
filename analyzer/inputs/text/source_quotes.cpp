#include "analyzer/inputs/text/source_quotes.hpp"

#include "models/base/errors.hpp"
#include "models/base/strings.hpp"
#include "models/data/report.hpp"
#include "support/files.hpp"
#include "support/text_decoding.hpp"

namespace warpbound {
namespace {

constexpr std::int64_t kLargestSourceFile = std::int64_t{16} << 20;

// A program may name any path: one of another machine, or a pipe that would never end.
std::string source_or_nothing(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return "";
  try {
    return decode_text(read_bytes("." / path, kLargestSourceFile));  // A bare "-" would be standard input.
  } catch (const Error&) {
    return "";
  }
}

}  // namespace

std::optional<std::string> SourceQuotes::line_of(const std::string& file, int line) {
  const auto [entry, is_new] = files_.try_emplace(file);
  std::vector<std::string>& lines = entry->second;
  const std::string source = is_new ? replace_all(replace_all(source_or_nothing(file), "\r\n", "\n"), "\r", "\n") : "";
  if (!source.empty()) {
    for (const std::string_view text : split(source, '\n')) lines.push_back(shortened(trim(text), kQuotedWidth));
  }
  return line >= 1 && line <= std::ssize(lines) ? std::optional(lines[line - 1]) : std::nullopt;
}

}  // namespace warpbound
