#pragma once

#include <exception>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

namespace warpbound {

using Json = nlohmann::ordered_json;

// Allows comments and trailing commas; refuses repeated keys and deep nesting. Errors name the line.
Json parse_json(std::string text);

// The parser's message without its own error number.
std::string json_error_text(const std::exception& error);

// Indented, with lists of plain values on one line. Bytes that are not UTF-8 are replaced.
void append_json(std::string& text, const Json& value, int depth = 0);
std::string json_text(const Json& value);

// A number or a boolean as it would be typed, or a string's contents.
std::string scalar_text(const Json& value);

// "Dynamic-Shared" gives "dynamic_shared".
std::string normal_key(std::string_view key);

}  // namespace warpbound
