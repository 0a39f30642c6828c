#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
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

// The place of `name` among `names`, in any letter case. Throws an InputError that lists them.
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

}  // namespace warpbound
