#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>
#include <vector>

#include "models/base/errors.hpp"
#include "models/base/named_enum.hpp"
#include "models/base/strings.hpp"
#include "support/json_text.hpp"
#include "support/numbers.hpp"

// Writes, reads and describes any struct that lists its fields once:
//
//   void fields(auto& field, Timing& timing) { field("spread", timing.spread); }
namespace warpbound {

template <class Value, template <class...> class Template>
constexpr bool kIsA = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool kIsA<Template<Arguments...>, Template> = true;

template <class Value>
constexpr bool kIsArray = false;
template <class Item, std::size_t kSize>
inline constexpr bool kIsArray<std::array<Item, kSize>> = true;

template <NamedEnum Enum, class Value>
void fields(auto& field, EnumMap<Enum, Value>& map) {
  for (const Enum key : all_of<Enum>()) field(name_of(key), map[key]);
}

// Whole numbers stay exact; others keep seven digits, which is more than any measurement has.
inline Json encode_number(double value) {
  constexpr double exact_integers = 9e15;
  if (!std::isfinite(value)) return nullptr;
  if (value == std::floor(value) && std::abs(value) < exact_integers) return static_cast<std::int64_t>(value);
  std::array<char, 32> digits{};
  const char* end = std::to_chars(digits.begin(), digits.end(), value, std::chars_format::general, 7).ptr;
  std::from_chars(digits.data(), end, value);
  return value;
}

template <class Value>
Json encode(const Value& value);

struct Encoder {
  // This is not a Json object, which would search all its keys for each new one, and copy its values as it grows.
  std::vector<std::pair<std::string, Json>> members;

  template <class Value>
  void operator()(const std::string& key, const Value& value) {
    members.emplace_back(key, encode(value));
  }
  template <class Value>
  void added(const std::string& key, const Value& value) {
    (*this)(key, value);
  }

  // Leaves out an unset value instead of writing null. It is for long lists of which few are set.
  template <class Value>
  void if_set(const std::string& key, const std::optional<Value>& value) {
    if (value) (*this)(key, value);
  }

  template <class Value>
  void unless_usual(const std::string& key, const Value& value, const Value& usual) {
    if (value != usual) (*this)(key, value);
  }

  // Writes the object under the key if there is one, and else the text.
  template <class Value>
  void text_or_object(const std::string& key, const std::optional<std::string>& text,
                      const std::optional<Value>& detail) {
    detail ? (*this)(key, detail) : (*this)(key, text);
  }
};

template <class Value>
Json encode(const Value& value) {
  if constexpr (kIsA<Value, std::optional>) {
    return value ? encode(*value) : Json();
  } else if constexpr (NamedEnum<Value>) {
    return name_of(value);
  } else if constexpr (std::is_floating_point_v<Value>) {
    return encode_number(value);
  } else if constexpr (std::is_arithmetic_v<Value> || std::is_same_v<Value, std::string>) {
    return value;
  } else if constexpr (kIsA<Value, std::vector> || kIsArray<Value>) {
    Json list = Json::array();
    for (const auto& item : value) list.push_back(encode(item));
    return list;
  } else {
    Encoder encoder;
    if constexpr (kIsA<Value, std::map>) {
      for (const auto& [key, item] : value) encoder(key, item);
    } else {
      fields(encoder, const_cast<Value&>(value));  // One list serves both directions; the encoder only reads.
    }
    return object_of(std::move(encoder.members));
  }
}

// Files that people write are checked for typos. Files that a later release wrote may have more keys.
enum class UnknownKeys { refuse, ignore };

// Hands out an object's members by their normalised keys, each once. It is fastest when they are taken in order.
class JsonMembers {
 public:
  JsonMembers(const Json& object, UnknownKeys unknown);

  // Returns null when the key is absent or its value is null.
  const Json* take(std::string_view key);
  void refuse_unread() const;

 private:
  struct Member {
    std::string_view key;
    const Json* value;  // This is null once the member is taken.
  };
  std::vector<Member> members_;
  std::size_t next_ = 0;
  std::unique_ptr<std::set<std::string>> respelled_keys_;  // This exists only if some key had to be normalised.
  std::vector<std::string> known_;
  UnknownKeys unknown_;
};

template <class Value>
void decode(const Json& json, Value& value, UnknownKeys unknown);

class Decoder {
 public:
  Decoder(const Json& object, UnknownKeys unknown) : members_(object, unknown), unknown_(unknown) {}

  template <class Value>
  void operator()(std::string_view key, Value& value) {
    if (const Json* json = take(key)) blaming(*json, key, [&] { decode(*json, value, unknown_); });
  }
  template <class Value>
  void if_set(std::string_view key, Value& value) {
    (*this)(key, value);
  }

  template <class Value>
  void unless_usual(std::string_view key, Value& value, const Value& /*usual*/) {
    (*this)(key, value);
  }

  template <class Value>
  void added(std::string_view key, Value& value) {
    (*this)(key, value);
  }

  template <class Value>
  void text_or_object(std::string_view key, std::optional<std::string>& text, std::optional<Value>& object) {
    const Json* json = take(key);
    if (json == nullptr) return;
    blaming(*json, key, [&] { json->is_object() ? decode(*json, object, unknown_) : decode(*json, text, unknown_); });
  }

  // Returns null when the key is absent or its value is null.
  const Json* take(std::string_view key) { return members_.take(key); }
  void finish() const { members_.refuse_unread(); }

 private:
  JsonMembers members_;
  UnknownKeys unknown_;
};

template <class Number>
Number decode_number(const Json& json) {
  if constexpr (std::is_floating_point_v<Number>) {
    return json.is_number() ? json.get<Number>() : parse_measure(scalar_text(json));
  } else {
    constexpr auto most = std::numeric_limits<Number>::max();
    if (json.is_number_unsigned() && json.get<std::uint64_t>() <= most) return json.get<Number>();
    if (json.is_number_integer() && !json.is_number_unsigned() && std::in_range<Number>(json.get<std::int64_t>())) {
      return json.get<Number>();
    }
    return static_cast<Number>(parse_count(scalar_text(json), 0, std::min<std::uint64_t>(most, 1ULL << 53)));
  }
}

template <class Value>
void decode(const Json& json, Value& value, UnknownKeys unknown) {
  if constexpr (kIsA<Value, std::optional>) {
    if (!json.is_null()) decode(json, value.emplace(), unknown);
  } else if constexpr (NamedEnum<Value>) {
    value = parse_enum<Value>(scalar_text(json), "value");
  } else if constexpr (std::is_same_v<Value, bool>) {
    value = json.is_boolean() ? json.get<bool>() : parse_switch(scalar_text(json));
  } else if constexpr (std::is_arithmetic_v<Value>) {
    value = decode_number<Value>(json);
  } else if constexpr (std::is_same_v<Value, std::string>) {
    value = scalar_text(json);
  } else if constexpr (kIsA<Value, std::vector> || kIsArray<Value>) {
    if (!json.is_array()) throw InputError(concat("expected a list, not ", json.type_name()));
    if constexpr (kIsA<Value, std::vector>) value.resize(json.size());
    if (json.size() != value.size()) throw InputError(concat("expected ", value.size(), " values, not ", json.size()));
    std::size_t index = 0;
    try {
      for (; index < value.size(); ++index) blaming(json[index], [&] { decode(json[index], value[index], unknown); });
    } catch (Error& error) {
      error.add_context(concat("item ", index + 1));
      throw;
    }
  } else if constexpr (kIsA<Value, std::map>) {
    if (!json.is_object()) throw InputError(concat("expected an object, not ", json.type_name()));
    for (const auto& item : json.items())
      blaming(item.value(), item.key(), [&] { decode(item.value(), value[item.key()], unknown); });
  } else {
    Decoder decoder(json, unknown);
    fields(decoder, value);
    decoder.finish();
  }
}

template <class Value>
Value decoded(const Json& json, UnknownKeys unknown = UnknownKeys::ignore) {
  Value value{};
  decode(json, value, unknown);
  return value;
}

// Takes "format" and "version", and refuses another format or a newer version. A file may leave both out.
void read_heading(Decoder& decoder, std::string_view expected_format, int newest_version);

}  // namespace warpbound
