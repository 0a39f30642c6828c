#pragma once

#include <algorithm>

#include "support/json_codec.hpp"

namespace warpbound {

// Writes the same text as `append_json(text, encode(value), depth)`, without making a tree of it first. Allocating and
// freeing that tree would take most of the time of writing a report.
template <class Value>
void append_encoded(std::string& text, const Value& value, int depth);

// Lays out the items of one list or object.
class ItemWriter {
 public:
  // `brackets` is "[]" or "{}".
  ItemWriter(std::string& text, std::string_view brackets, int depth, bool is_one_line = false)
      : text_(text), closing_(brackets[1]), depth_(depth), is_one_line_(is_one_line) {
    text_ += brackets[0];
  }

  void begin_item() {
    if (std::exchange(has_items_, true)) text_ += is_one_line_ ? ", " : ",";
    begin_line(depth_ + 1);
  }

  void close() {
    if (has_items_) begin_line(depth_);
    text_ += closing_;
  }

  // These are what a `fields` function calls, as in Encoder. Its keys need no escaping.
  template <class Value>
  void operator()(std::string_view key, const Value& value) {
    begin_item();
    text_.append(1, '"').append(key).append("\": ");
    append_encoded(text_, value, depth_ + 1);
  }
  void added(std::string_view key, const auto& value) { (*this)(key, value); }
  void if_set(std::string_view key, const auto& value) {
    if (value) (*this)(key, value);
  }
  void unless_usual(std::string_view key, const auto& value, const auto& usual) {
    if (value != usual) (*this)(key, value);
  }
  void text_or_object(std::string_view key, const auto& text, const auto& detail) {
    detail ? (*this)(key, detail) : (*this)(key, text);
  }

 private:
  void begin_line(int level) {
    if (!is_one_line_) text_.append(1, '\n').append(2 * static_cast<std::size_t>(level), ' ');
  }

  std::string& text_;
  char closing_;
  int depth_;
  bool is_one_line_;
  bool has_items_ = false;
};

// A list goes on one line if each of its items is a number, or a list that begins with one.
template <class Value>
bool fits_on_one_line(const Value& item, bool may_be_list = true) {
  if constexpr (kIsA<Value, std::optional>) {
    return item && fits_on_one_line(*item, may_be_list);
  } else if constexpr (kIsA<Value, std::vector> || kIsArray<Value>) {
    return may_be_list && !item.empty() && fits_on_one_line(item.front(), false);
  } else if constexpr (std::is_arithmetic_v<Value> && !std::is_same_v<Value, bool>) {
    return std::isfinite(item);
  } else {
    return false;
  }
}

// encode_number() rounds a fraction by printing it and reading it back. If it printed plainly, that text is the result.
inline void append_rounded(std::string& text, double value) {
  std::array<char, 32> digits{};
  if (std::abs(value) >= 1e-3 && value != std::floor(value)) {
    const std::string_view printed(
        digits.data(), std::to_chars(digits.begin(), digits.end(), value, std::chars_format::general, 7).ptr);
    if (contains(printed, ".") && !contains(printed, "e")) return void(text += printed);
  }
  append_json(text, encode_number(value));
}

template <class Value>
void append_encoded(std::string& text, const Value& value, int depth) {
  if constexpr (kIsA<Value, std::optional>) {
    value ? append_encoded(text, *value, depth) : void(text += "null");
  } else if constexpr (std::is_floating_point_v<Value>) {
    append_rounded(text, value);
  } else if constexpr (NamedEnum<Value> || std::is_arithmetic_v<Value> || std::is_same_v<Value, std::string>) {
    append_json(text, encode(value));
  } else if constexpr (kIsA<Value, std::vector> || kIsArray<Value>) {
    ItemWriter list(text, "[]", depth,
                    std::ranges::all_of(value, [](const auto& item) { return fits_on_one_line(item); }));
    for (const auto& item : value) {
      list.begin_item();
      append_encoded(text, item, depth + 1);
    }
    list.close();
  } else {
    ItemWriter object(text, "{}", depth);
    if constexpr (kIsA<Value, std::map>) {
      for (const auto& [key, item] : value) {
        object.begin_item();
        append_json(text, key);
        append_encoded(text += ": ", item, depth + 1);
      }
    } else {
      fields(object, const_cast<Value&>(value));  // One list serves both directions, and this only reads.
    }
    object.close();
  }
}

}  // namespace warpbound
