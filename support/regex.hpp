#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <string_view>

namespace warpbound {

// The result of a search. It points into the text that was searched.
struct RegexMatch {
  static constexpr std::size_t kGroups = 4;  // The whole match is group 0.

  explicit operator bool() const { return groups[0].data() != nullptr; }
  // A group that took no part in the match is empty.
  std::string_view operator[](std::size_t group) const { return groups.at(group); }
  // Offsets in the text, for a group that took part.
  [[nodiscard]] std::size_t start(std::size_t group = 0) const { return groups.at(group).data() - text; }
  [[nodiscard]] std::size_t stop(std::size_t group = 0) const { return start(group) + groups.at(group).size(); }

  const char* text = nullptr;
  std::array<std::string_view, kGroups> groups;
};

// A PCRE2 expression over bytes. Several threads may use one at once. A faulty typed one throws an InputError.
class Regex {
 public:
  // A typed expression has a limit on its steps. A built-in one has none, so it must take linear time; it is compiled
  // to machine code, its dot matches line ends too, and its $ matches only at the very end.
  enum class Source { typed, built_in };

  Regex(std::string_view expression, Source source);

  [[nodiscard]] RegexMatch search(std::string_view text) const;
  // Replaces every match. In the replacement, $1 is a group and $*MARK the text of the (*:TEXT) that the match passed.
  [[nodiscard]] std::string replace(std::string_view text, std::string_view replacement) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

// A string literal as a template argument.
template <std::size_t size>
struct RegexLiteral {
  constexpr RegexLiteral(const char (&literal)[size]) { std::copy_n(literal, size, letters); }
  char letters[size]{};
};

// Each built-in expression is compiled when it is first used. It is never freed, since a thread may outlive exit().
template <RegexLiteral expression>
const Regex& built_in_regex() {
  static const Regex* const compiled = new Regex(expression.letters, Regex::Source::built_in);
  return *compiled;
}

template <RegexLiteral expression>
RegexMatch regex_search(std::string_view text) {
  return built_in_regex<expression>().search(text);
}

template <RegexLiteral expression>
bool regex_matches(std::string_view text) {
  return static_cast<bool>(regex_search<expression>(text));
}

template <RegexLiteral expression>
std::string regex_replace(std::string_view text, std::string_view replacement) {
  return built_in_regex<expression>().replace(text, replacement);
}

}  // namespace warpbound
