#pragma once

#include <array>
#include <initializer_list>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Declares an enum whose enumerators' spellings are also their names in JSON and on the command line.
#define WARPBOUND_NAMED_ENUM(Type, ...) \
  enum class Type { __VA_ARGS__ };      \
  constexpr std::string_view spelling_of(Type) { return #__VA_ARGS__; }

namespace warpbound {

template <class Enum>
concept NamedEnum = requires(Enum value) {
  spelling_of(value);
};

template <NamedEnum Enum>
constexpr std::size_t count_of() {
  std::size_t count = 1;
  for (const char letter : spelling_of(Enum{})) count += letter == ',' ? 1 : 0;
  return count;
}

std::vector<std::string> split_enumerators(std::string_view spelling);

template <NamedEnum Enum>
const std::vector<std::string>& names_of() {
  static const std::vector<std::string> names = split_enumerators(spelling_of(Enum{}));
  return names;
}

template <NamedEnum Enum>
const std::string& name_of(Enum value) {
  return names_of<Enum>()[static_cast<std::size_t>(value)];
}

template <NamedEnum Enum>
constexpr std::array<Enum, count_of<Enum>()> all_of() {
  std::array<Enum, count_of<Enum>()> values{};
  for (std::size_t index = 0; index < values.size(); ++index) values[index] = static_cast<Enum>(index);
  return values;
}

// Returns the index of `name` among `names`, in any letter case, or throws an InputError that lists them.
std::size_t choose(std::string_view name, const std::vector<std::string>& names, std::string_view what);

template <NamedEnum Enum>
Enum parse_enum(std::string_view name, std::string_view what) {
  return static_cast<Enum>(choose(name, names_of<Enum>(), what));
}

// One value for each enumerator.
template <NamedEnum Enum, class Value>
struct EnumMap {
  std::array<Value, count_of<Enum>()> values{};

  constexpr Value& operator[](Enum key) { return values[static_cast<std::size_t>(key)]; }
  constexpr const Value& operator[](Enum key) const { return values[static_cast<std::size_t>(key)]; }
};

// Builds a table that names each enumerator beside its value, so that their order does not matter. As a constant, it
// compiles only if it has each enumerator exactly once.
template <NamedEnum Enum, class Value>
constexpr EnumMap<Enum, Value> enum_table(std::initializer_list<std::pair<Enum, Value>> rows) {
  EnumMap<Enum, Value> table;
  EnumMap<Enum, int> uses;
  for (const auto& [key, value] : rows) {
    table[key] = value;
    ++uses[key];
  }
  for (const int count : uses.values) {
    if (count != 1) throw std::logic_error("a table must have each enumerator once");
  }
  return table;
}

// Gives each enumerator its position in `order`, for sorting and comparing. `order` must hold them all.
template <NamedEnum Enum>
constexpr EnumMap<Enum, int> enum_ranks(std::initializer_list<Enum> order) {
  EnumMap<Enum, int> ranks;
  int rank = 0;
  for (const Enum key : order) ranks[key] = ++rank;
  for (const int place : ranks.values) {
    if (place == 0) throw std::logic_error("an order must have every enumerator");
  }
  return ranks;
}

}  // namespace warpbound
