#pragma once

#include <concepts>
#include <string>
#include <string_view>
#include <vector>

namespace warpbound {

std::string_view trim(std::string_view text);
std::string lowercase(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
bool contains(std::string_view text, std::string_view part);
std::string replace_all(std::string text, std::string_view from, std::string_view to);
// Cuts the text to `width` bytes with an ellipsis, and never within a UTF-8 character.
std::string shortened(std::string_view text, std::size_t width);

// Returns the end of a message about a misspelt word: the nearest choice, or all of them when none is near.
std::string suggestion(std::string_view word, const std::vector<std::string>& choices);

inline void append_part(std::string& text, std::string_view part) { text += part; }
template <std::integral Integer>
void append_part(std::string& text, Integer part) {
  text += std::to_string(part);
}

// Joins text and integers. Fractional numbers go through number_text.hpp, which picks their precision.
template <class... Parts>
std::string concat(const Parts&... parts) {
  std::string text;
  (append_part(text, parts), ...);
  return text;
}

}  // namespace warpbound
