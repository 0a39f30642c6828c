#pragma once

#include <exception>
#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "models/base/errors.hpp"

namespace warpbound {

using Json = nlohmann::ordered_json;

// Allows comments and trailing commas; refuses repeated keys and deep nesting. Errors name the line.
Json parse_json(std::string text);

bool parses_as_json(std::string text);

// An error that one value of a document is to blame for.
struct JsonValueError : Error {
  JsonValueError(const Error& error, const Json& blamed) : Error(error), value(&blamed) {}
  const Json* value;
};

// Runs `work`, blaming `value` for any Error that it throws and has not blamed on a part of it.
template <class Work>
auto blaming(const Json& value, Work&& work) {
  try {
    return work();
  } catch (const JsonValueError&) {
    throw;
  } catch (const Error& error) {
    throw JsonValueError(error, value);
  }
}

// Does the same, and puts "where: " before the message.
template <class Work>
auto blaming(const Json& value, std::string_view where, Work&& work) {
  try {
    return blaming(value, work);
  } catch (Error& error) {
    error.add_context(std::string(where));
    throw;
  }
}

// Parses the text for `read`. An error that blames a value names that value's line.
void read_json(std::string text, const std::function<void(const Json&)>& read);

// The keys must differ.
Json object_of(std::vector<std::pair<std::string, Json>> members);

// Returns the parser's message without its error number.
std::string json_error_text(const std::exception& error);

// Writes indented JSON, with each list of numbers on one line. Bytes that are not UTF-8 are replaced.
void append_json(std::string& text, const Json& value, int depth = 0);
std::string json_text(const Json& value);

// Returns a number or a boolean as it would be typed, or a string's contents.
std::string scalar_text(const Json& value);

// "Dynamic-Shared" gives "dynamic_shared".
std::string normal_key(std::string_view key);

}  // namespace warpbound
