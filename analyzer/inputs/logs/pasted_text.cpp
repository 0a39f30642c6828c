#include "analyzer/inputs/logs/pasted_text.hpp"

#include <algorithm>

#include "analyzer/inputs/text/plain_line.hpp"
#include "models/base/strings.hpp"
#include "support/regex.hpp"

namespace warpbound {

std::string plain_log_line(std::string_view line) {
  // A Windows path may hold "\n" too, so it counts as a line end only before what may begin a line.
  return plain_line(regex_replace<"\u2026(*:...)"
                                  R"(|\\'(*:')|(?:<br(?: ?/)?>|\\r\\n|\\n(?=$|[ \r"'\\]|<br|ptxas|nvlink|info )))"
                                  "(*:\r)">(line, "$*MARK"));
}

std::string without_spaces(std::string_view text) {
  std::string packed(text);
  std::erase_if(packed, [](char letter) { return letter == ' ' || letter == '\t'; });
  return packed;
}

// CI may put a timestamp before the tag, and a job's name and a tab before that.
std::optional<std::string_view> project_of(std::string_view line) {
  const std::string_view tag =
      regex_search<R"(^(?:[^>]*\t)?+[-\d:.,+/[\]TZ ]*?(?|(?<![\d:])([\d:]++)>|#(\d+)))">(line)[1];
  return tag.empty() ? std::nullopt : std::optional(tag);
}

std::optional<std::string_view> job_of(std::string_view prefix) {
  std::string_view name;
  if (const std::size_t bar = prefix.find('|'); bar != std::string_view::npos) {
    name = trim(prefix.substr(0, bar));
  } else if (const std::size_t open = prefix.rfind('['); open != std::string_view::npos) {
    name = prefix.substr(open + 1, prefix.find(']', open) - open - 1);
  }
  return regex_matches<R"(^[A-Za-z][-\w.]*+$)">(name) ? std::optional(name) : std::nullopt;
}

std::string_view without_prefix(std::string_view line, std::string_view prefix) {
  const auto skip = [](std::string_view& text, auto test) {
    text.remove_prefix(std::find_if_not(text.begin(), text.end(), test) - text.begin());
  };
  const auto is_space = [](char letter) { return letter == ' ' || letter == '\t'; };
  const auto is_figure = [](char letter) { return letter >= '0' && letter <= '9'; };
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
