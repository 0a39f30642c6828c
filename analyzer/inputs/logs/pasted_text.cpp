#include "analyzer/inputs/logs/pasted_text.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include "analyzer/inputs/text/plain_line.hpp"
#include "models/base/strings.hpp"

namespace warpbound {
namespace {

// A Windows path may hold "\n" too, but not before any of these.
bool follows_line_end(std::string_view text) {
  return text.empty() || contains(" \r\"'\\", text.substr(0, 1)) || text.starts_with("ptxas") ||
         text.starts_with("nvlink") || text.starts_with("info ");
}

bool is_figure(char letter) { return letter >= '0' && letter <= '9'; }

bool is_job_name(std::string_view word) {
  const auto fits = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-' || letter == '_' || letter == '.';
  };
  return !word.empty() && std::isalpha(static_cast<unsigned char>(word.front())) != 0 &&
         std::all_of(word.begin(), word.end(), fits);
}

}  // namespace

std::string plain_log_line(std::string_view line) {
  std::string text = replace_all(std::string(line), "\u2026", "...");
  if (!contains(text, "\\") && !contains(text, "<br")) return plain_line(text);
  for (const std::string_view line_end : {"<br>", "<br/>", "<br />", "\\r\\n"})
    text = replace_all(std::move(text), line_end, "\r");
  for (std::size_t at = text.find("\\n"); at != std::string::npos; at = text.find("\\n", at + 2)) {
    // The second is an empty line, which spares moving the rest.
    if (follows_line_end(std::string_view(text).substr(at + 2))) text.replace(at, 2, "\r\r");
  }
  return plain_line(replace_all(std::move(text), "\\'", "'"));
}

std::string without_spaces(std::string_view text) {
  std::string packed(text);
  std::erase_if(packed, [](char letter) { return letter == ' ' || letter == '\t'; });
  return packed;
}

// CI may put a timestamp before it, and a job's name and a tab before that.
std::optional<std::string_view> project_of(std::string_view line) {
  const std::size_t job_end = line.substr(0, line.find('>')).rfind('\t');
  if (job_end != std::string_view::npos) line.remove_prefix(job_end + 1);
  const std::size_t end = line.find_first_not_of("0123456789:.,+-/[]TZ ");
  if (end == std::string_view::npos) return std::nullopt;
  std::string_view tag;
  if (line[end] == '>') {
    tag = line.substr(0, end);
    tag.remove_prefix(tag.find_last_not_of("0123456789:") + 1);
  } else if (line[end] == '#') {
    tag = line.substr(end + 1, line.find_first_not_of("0123456789", end + 1) - end - 1);
  }
  return tag.empty() ? std::nullopt : std::optional(tag);
}

std::optional<std::string_view> job_of(std::string_view prefix) {
  std::string_view name;
  if (const std::size_t bar = prefix.find('|'); bar != std::string_view::npos) {
    name = trim(prefix.substr(0, bar));
  } else if (const std::size_t open = prefix.rfind('['); open != std::string_view::npos) {
    name = prefix.substr(open + 1, prefix.find(']', open) - open - 1);
  }
  return is_job_name(name) ? std::optional(name) : std::nullopt;
}

std::string_view without_prefix(std::string_view line, std::string_view prefix) {
  const auto skip = [](std::string_view& text, auto test) {
    text.remove_prefix(std::find_if_not(text.begin(), text.end(), test) - text.begin());
  };
  const auto is_space = [](char letter) { return letter == ' ' || letter == '\t'; };
  std::string_view rest = line;
  for (prefix = trim(prefix); !prefix.empty(); skip(prefix, is_space)) {
    skip(rest, is_space);
    if (rest.empty()) return rest;
    if (is_figure(prefix.front()) && is_figure(rest.front())) {
      skip(prefix, is_figure);
      skip(rest, is_figure);
    } else if (prefix.front() == rest.front()) {
      prefix.remove_prefix(1);
      rest.remove_prefix(1);
    } else {
      return line;
    }
  }
  return rest;
}

}  // namespace warpbound
