#include "analyzer/launch/files/arguments.hpp"

#include "models/base/arithmetic.hpp"
#include "models/base/demangle.hpp"
#include "models/base/errors.hpp"
#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"

namespace warpbound {
namespace {

constexpr int kPointerBytes = 8;

int alignment_of(const Argument& argument) {
  if (argument.kind == ArgumentKind::scalar) return size_of(argument.type);
  if (argument.kind == ArgumentKind::buffer) return kPointerBytes;
  int alignment = std::max(1, argument.alignment);
  for (const Argument& member : argument.members) alignment = std::max(alignment, alignment_of(member));
  return alignment;
}

void append(PackedArgument& packed, const Argument& argument) {
  const auto align = [&] {
    packed.bytes.resize(round_up(static_cast<std::int64_t>(packed.bytes.size()), alignment_of(argument)));
  };
  align();
  if (argument.kind == ArgumentKind::structure) {
    for (const Argument& member : argument.members) append(packed, member);
    align();
    return;
  }
  if (argument.kind == ArgumentKind::buffer) packed.pointers.push_back({packed.bytes.size(), &argument});
  if (argument.kind == ArgumentKind::scalar) packed.scalars.emplace_back(packed.bytes.size(), &argument);
  for (int byte = 0; byte < alignment_of(argument); ++byte) {
    packed.bytes.push_back(static_cast<std::uint8_t>(argument.bits >> (8 * byte)));
  }
}

}  // namespace

int size_of(ValueType type) {
  using enum ValueType;
  constexpr auto sizes = enum_table<ValueType, int>({{int8, 1},
                                                     {uint8, 1},
                                                     {int16, 2},
                                                     {uint16, 2},
                                                     {int32, 4},
                                                     {uint32, 4},
                                                     {int64, 8},
                                                     {uint64, 8},
                                                     {half, 2},
                                                     {bfloat16, 2},
                                                     {float32, 4},
                                                     {float64, 8}});
  return sizes[type];
}

FloatFormat format_of(ValueType floating) {
  const int bits = 8 * size_of(floating);
  const int exponent_bits = floating == ValueType::float64 ? 11 : floating == ValueType::half ? 5 : 8;
  return {bits, exponent_bits, bits - 1 - exponent_bits};
}

Argument buffer_argument(ValueType type, std::int64_t elements, Fill fill) {
  return {.kind = ArgumentKind::buffer, .type = type, .elements = elements, .fill = fill};
}

Argument integer_argument(ValueType type, std::int64_t value) {
  return {.type = type, .bits = static_cast<std::uint64_t>(value)};
}

Argument floating_argument(ValueType type, double value) {
  return {.type = type, .bits = float_bits(value, format_of(type))};
}

double decode_value(ValueType type, std::uint64_t bits) {
  if (is_floating(type)) return float_value(bits, format_of(type));
  const int unused_bits = 64 - 8 * size_of(type);
  switch (type) {
    case ValueType::int8:
    case ValueType::int16:
    case ValueType::int32:
    case ValueType::int64: return static_cast<double>(static_cast<std::int64_t>(bits << unused_bits) >> unused_bits);
    default: return static_cast<double>(bits << unused_bits >> unused_bits);
  }
}

PackedArgument pack(const Argument& argument) {
  PackedArgument packed;
  append(packed, argument);
  return packed;
}

std::string argument_label(std::size_t index, const std::string& name) {
  return concat("argument ", index + 1, name.empty() ? "" : concat(" (", name, ")"));
}

std::string variable_name(const std::string& symbol) {
  const std::string name = without_anonymous_namespaces(demangle(symbol));
  const std::size_t end = name.find("::");
  return name.starts_with("_INTERNAL_") && end != std::string::npos ? name.substr(end + 2) : name;
}

void check_arguments(const std::vector<Argument>& arguments, const std::vector<int>& parameter_bytes,
                     const std::string& signature) {
  if (arguments.size() != parameter_bytes.size()) {
    std::vector<std::string> sizes;
    sizes.reserve(parameter_bytes.size());
    for (const int bytes : parameter_bytes) sizes.push_back(std::to_string(bytes));
    throw InputError(concat(signature, " takes ", plural(std::ssize(parameter_bytes), "argument"),
                            sizes.empty() ? "" : concat(" (of ", join(sizes, ", "), " bytes)"), ", but the launch has ",
                            arguments.size()));
  }
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const auto bytes = std::ssize(pack(arguments[index]).bytes);
    if (bytes == parameter_bytes[index]) continue;
    throw InputError(concat("argument ", index + 1, " is a ", name_of(arguments[index].kind),
                            arguments[index].kind == ArgumentKind::buffer ? ", passed as a pointer" : "", " of ",
                            plural(bytes, "byte"), ", but ", signature, " takes ",
                            plural(parameter_bytes[index], "byte"), " there"));
  }
}

}  // namespace warpbound
