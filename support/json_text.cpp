#include "support/json_text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>

#include "models/base/errors.hpp"
#include "models/base/strings.hpp"
#include "support/regex.hpp"

namespace warpbound {
namespace {

constexpr std::size_t kDeepestNesting = 64;

// Does in one pass what the parser does not: it blanks out trailing commas, and refuses deep nesting and repeated keys.
class Precheck {
 public:
  explicit Precheck(std::string& text) : text_(text) {}

  void run() { line_of_value(std::string::npos); }

  // Stops at the value with this number, counting all of them from 0 in the order in which they begin.
  std::optional<std::size_t> line_of_value(std::size_t wanted) {
    for (std::size_t values = 0; at_ < text_.size(); ++at_) {
      const char letter = text_[at_];
      if (letter == ' ' || letter == '\n' || letter == '\r' || letter == '\t' || skip_comment()) continue;
      refuse_common_slips(letter);
      if (begins_value(letter) && values++ == wanted) return line();
      if (letter == '{' || letter == '[') open_.push_back({.is_list = letter == '['});
      if (open_.size() > kDeepestNesting) fail(concat("nested more than ", kDeepestNesting, " deep"));
      if (letter == '}' || letter == ']') close();
      if (letter == '"') read_string();
      if (letter == ':' && !open_.empty() && !open_.back().keys.insert(last_string_).second) {
        fail(concat("the key '", last_string_, "' stands twice"));
      }
      previous_ = at_;
    }
    return std::nullopt;
  }

 private:
  struct Container {
    bool is_list = false;
    std::set<std::string_view> keys;
  };

  [[nodiscard]] std::size_t line() const { return 1 + std::count(text_.data(), text_.data() + at_, '\n'); }

  [[noreturn]] void fail(const std::string& message) const { throw InputError(concat("line ", line(), ": ", message)); }

  // The parser refuses these too, but in its own words.
  void refuse_common_slips(char letter) const {
    if (letter == '#') fail("a comment begins with //, not with #");
    const auto is_digit = [&](std::size_t at) { return std::isdigit(static_cast<unsigned char>(text_[at])) != 0; };
    if (letter == ',' && !open_.empty() && !open_.back().is_list && is_digit(at_ - 1) && is_digit(at_ + 1))
      fail("write numbers with a decimal point and no thousands separator");
  }

  [[nodiscard]] bool begins_value(char letter) const {
    if (open_.empty()) return true;
    const char before = text_[previous_];
    return open_.back().is_list ? letter != ']' && (before == '[' || before == ',') : before == ':';
  }

  bool skip_comment() {
    if (text_[at_] != '/') return false;
    const bool is_block = text_.compare(at_, 2, "/*") == 0;
    if (!is_block && text_.compare(at_, 2, "//") != 0) return false;
    at_ = std::min(text_.find(is_block ? "*/" : "\n", at_ + 2), text_.size()) + (is_block ? 1 : 0);
    return true;
  }

  void read_string() {
    const std::size_t begin = ++at_;
    while (at_ < text_.size() && text_[at_] != '"') at_ += text_[at_] == '\\' ? 2 : 1;
    at_ = std::min(at_, text_.size());
    last_string_ = std::string_view(text_).substr(begin, at_ - begin);
  }

  void close() {
    if (text_[previous_] == ',') text_[previous_] = ' ';
    if (!open_.empty()) open_.pop_back();
  }

  std::string& text_;
  std::size_t at_ = 0;
  std::size_t previous_ = 0;
  std::string_view last_string_;
  std::vector<Container> open_;
};

// Makes each list and object once, at its final size. The library's own builder searches an object for every key, and
// copies all its values, however deep, whenever it grows. This one gives up at whatever Precheck has to look at.
class Builder {
 public:
  bool read(const std::string& text) { return Json::sax_parse(text, this, Json::input_format_t::json, true, true); }
  Json result() { return std::move(values_.back()); }

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(Json::number_integer_t value) { return add(value); }
  bool number_unsigned(Json::number_unsigned_t value) { return add(value); }
  bool number_float(double value, const std::string& /*text*/) { return add(value); }
  bool string(const std::string& value) { return add(value); }
  static bool binary(const Json::binary_t& /*value*/) { return false; }
  static bool parse_error(std::size_t /*at*/, const std::string& /*token*/, const Json::exception& /*error*/) {
    return false;
  }

  bool key(const std::string& text) {
    keys_.push_back(text);
    return true;
  }

  bool start_array(std::size_t /*size*/) {
    starts_.push_back(std::ssize(values_));
    return starts_.size() <= kDeepestNesting;
  }
  bool start_object(std::size_t size) { return start_array(size); }

  bool end_array() {
    const auto first = values_.begin() + starts_.back();
    return close(Json::array_t(std::make_move_iterator(first), std::make_move_iterator(values_.end())));
  }

  bool end_object() {
    const std::ptrdiff_t count = std::ssize(values_) - starts_.back();
    Json::object_t object;
    object.reserve(count);
    hashes_.clear();
    for (std::ptrdiff_t back = -count; back < 0; ++back) {
      hashes_.push_back(std::hash<std::string>()(keys_.end()[back]));
      object.emplace_back(std::move(keys_.end()[back]), std::move(values_.end()[back]));
    }
    keys_.resize(keys_.size() - count);
    std::ranges::sort(hashes_);
    return std::ranges::adjacent_find(hashes_) == hashes_.end() && close(std::move(object));
  }

 private:
  bool add(auto&& value) {
    values_.emplace_back(std::forward<decltype(value)>(value));
    return true;
  }

  bool close(Json container) {
    values_.resize(starts_.back());
    starts_.pop_back();
    return add(std::move(container));
  }

  // These hold the contents of all the containers that are still open.
  std::vector<Json> values_;
  std::vector<std::string> keys_;
  std::vector<std::ptrdiff_t> starts_;
  std::vector<std::size_t> hashes_;
};

// Adds to `count` the values of `tree` that begin before `value`. Returns false if `value` is not in the tree.
bool count_up_to(const Json& tree, const Json* value, std::size_t& count) {
  if (&tree == value) return true;
  ++count;
  return tree.is_structured() &&
         std::any_of(tree.begin(), tree.end(), [&](const Json& item) { return count_up_to(item, value, count); });
}

Json parse_checked(std::string& text) {
  if (trim(text).empty()) throw InputError("it is empty");
  if (!contains(text, "\n") && contains(text, "\r")) std::replace(text.begin(), text.end(), '\r', '\n');
  if (Builder builder; builder.read(text)) return builder.result();
  // Otherwise the error would blame a detail of some source or log, such as its first #.
  if (!regex_matches<R"(^(?:\s++|(?://|#)[^\n]*+|/\*(?>.*?\*/))*+(?:[{[]|/\*))">(text))
    throw InputError("it is not JSON, which begins with { or [");
  Precheck(text).run();
  try {
    return Json::parse(text, nullptr, true, true);
  } catch (const Json::exception& error) {
    throw InputError(json_error_text(error));
  }
}

std::string compact(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

// dump() sets up a serializer for each call, which takes many times as long as writing a plain value.
void append_string(std::string& text, const std::string& value) {
  const auto is_plain = [](char letter) { return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\'; };
  if (std::all_of(value.begin(), value.end(), is_plain)) {
    ((text += '"') += value) += '"';
  } else {
    text += compact(value);
  }
}

bool is_plain_fraction(const Json& value) {
  if (!value.is_number_float()) return false;
  const double size = std::abs(value.get<double>());
  return size >= 1e-3 && size < 1e15 && size != std::floor(size);
}

void append_scalar(std::string& text, const Json& value) {
  std::array<char, 32> digits{};
  if (value.is_null()) {
    text += "null";
  } else if (value.is_boolean()) {
    text += value.get<bool>() ? "true" : "false";
  } else if (value.is_string()) {
    append_string(text, value.get_ref<const std::string&>());
  } else if (value.is_number_integer()) {
    text += value.is_number_unsigned() ? std::to_string(value.get<std::uint64_t>())
                                       : std::to_string(value.get<std::int64_t>());
  } else if (is_plain_fraction(value)) {
    text.append(digits.data(),
                std::to_chars(digits.begin(), digits.end(), value.get<double>(), std::chars_format::fixed).ptr);
  } else {
    text += value.is_array() ? "[]" : value.is_object() ? "{}" : compact(value);
  }
}

}  // namespace

std::string json_error_text(const std::exception& error) {
  constexpr std::size_t longest_message = 300;  // It quotes the text read last, which may be the whole file.
  const std::string message = error.what();
  return shortened(message.substr(message.find("] ") + 2), longest_message);
}

Json object_of(std::vector<std::pair<std::string, Json>> members) {
  return Json::object_t(std::make_move_iterator(members.begin()), std::make_move_iterator(members.end()));
}

Json parse_json(std::string text) { return parse_checked(text); }

bool parses_as_json(std::string text) {
  try {
    return !parse_checked(text).is_discarded();
  } catch (const Error&) {
    return false;
  }
}

void read_json(std::string text, const std::function<void(const Json&)>& read) {
  const Json document = parse_checked(text);
  try {
    read(document);
  } catch (const JsonValueError& error) {
    std::size_t place = 0;
    const auto line = count_up_to(document, error.value, place) ? Precheck(text).line_of_value(place) : std::nullopt;
    throw Error(error.failure(), concat(line ? concat("line ", *line, ": ") : "", error.what()));
  }
}

void append_json(std::string& text, const Json& value, int depth) {
  if (!value.is_structured() || value.empty()) {
    append_scalar(text, value);
    return;
  }
  const bool one_line = value.is_array() && std::all_of(value.begin(), value.end(), [](const Json& item) {
                          return item.is_number() || (item.is_array() && !item.empty() && item.front().is_number());
                        });
  const auto start_line = [&](int level) {
    if (!one_line) text.append("\n").append(2 * static_cast<std::size_t>(level), ' ');
  };
  text += value.is_array() ? '[' : '{';
  for (auto item = value.begin(); item != value.end(); ++item) {
    if (item != value.begin()) text += one_line ? ", " : ",";
    start_line(depth + 1);
    if (value.is_object()) {
      append_string(text, item.key());
      text += ": ";
    }
    append_json(text, *item, depth + 1);
  }
  start_line(depth);
  text += value.is_array() ? ']' : '}';
}

std::string json_text(const Json& value) {
  std::string text;
  append_json(text, value);
  return text + "\n";
}

std::string scalar_text(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_structured() || value.is_null())
    throw InputError(concat("expected a number or text, not ", value.type_name()));
  return compact(value);
}

std::string normal_key(std::string_view key) { return replace_all(lowercase(trim(key)), "-", "_"); }

}  // namespace warpbound
