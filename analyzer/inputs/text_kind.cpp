#include "analyzer/inputs/text_kind.hpp"

#include <algorithm>

#include "analyzer/inputs/log_lines.hpp"
#include "models/strings.hpp"

namespace warpbound {
namespace {

std::string_view after_comments(std::string_view text) {
  for (text = trim(text); text.starts_with("//") || text.starts_with("/*");) {
    const std::string_view closer = text.starts_with("//") ? "\n" : "*/";
    const std::size_t end = text.find(closer, 2);
    text = end == std::string_view::npos ? "" : trim(text.substr(end + closer.size()));
  }
  return text;
}

bool begins_like_source(std::string_view text) {
  const auto openings = split("#include,#pragma,#define,#if,__,extern ,template,namespace ,static ,typedef ", ',');
  const std::string_view code = after_comments(text);
  return std::any_of(openings.begin(), openings.end(), [&](std::string_view word) {
    // A banner of underscores is no keyword.
    return code.starts_with(word) && !code.starts_with("___");
  });
}

}  // namespace

bool is_ptx(std::string_view text) { return after_comments(text).starts_with(".version"); }

bool begins_like_json(std::string_view text) {
  text = after_comments(text);
  return (text.starts_with('[') ? after_comments(text.substr(1)) : text).starts_with('{');
}

TextKind kind_of_text(std::string_view text) {
  if (is_ptx(text)) return TextKind::ptx;
  if (begins_like_source(text)) return TextKind::cuda_source;
  bool has_log_line = false;
  visit_log_lines(text, [&](const LogLine& /*line*/) { has_log_line = true; });
  if (has_log_line) return TextKind::compiler_log;
  return contains(text, "__global__") ? TextKind::cuda_source : TextKind::other;
}

std::string ptx_target(std::string_view text) {
  text = after_comments(text);
  const std::size_t start = text.find("sm_", text.find(".target"));
  if (start == std::string_view::npos) return "";
  return std::string(text.substr(start, text.find_first_not_of("0123456789af", start + 3) - start));
}

}  // namespace warpbound
