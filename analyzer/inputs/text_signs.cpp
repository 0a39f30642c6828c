#include "analyzer/inputs/text_signs.hpp"

#include "analyzer/inputs/logs/log_lines.hpp"
#include "models/base/strings.hpp"
#include "support/json_text.hpp"
#include "support/regex.hpp"

namespace warpbound {
namespace {

std::string_view after_comments(std::string_view text) {
  return text.substr(regex_search<R"(^(?:[ \t\r\n]++|//[^\r\n]*+|/\*.*?(?:\*/|$))*+)">(text).stop());
}

}  // namespace

bool is_ptx(std::string_view text) { return after_comments(text).starts_with(".version"); }

bool begins_like_json(std::string_view text) {
  text = after_comments(text);
  return (text.starts_with('[') ? after_comments(text.substr(1)) : text).starts_with('{');
}

bool begins_like_source(std::string_view text) {
  // A banner of underscores is not a keyword.
  return regex_matches<"^(#(include|pragma|define|if)|__(?!_)|template|(extern|namespace|static|typedef) )">(
      after_comments(text));
}

bool has_log_line(std::string_view text) {
  bool found = false;
  if (contains(text, "ptxas") || contains(text, "nvlink") || contains(text, "bytes stack frame") ||
      contains(text, " registers"))
    visit_log_lines(
        text, [&](const LogLine& line) { found |= line.kind != LogLine::Kind::gap; }, found);
  return found;
}

bool is_json(std::string_view text) { return begins_like_json(text) && parses_as_json(std::string(text)); }

std::string ptx_target(std::string_view text) {
  return std::string(regex_search<R"(\.target(*COMMIT).*?(sm_[\daf]*))">(after_comments(text))[1]);
}

}  // namespace warpbound
