#include "models/data/arguments.hpp"

#include <bit>
#include <cmath>
#include <limits>

#include "models/base/arithmetic.hpp"
#include "models/base/errors.hpp"
#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"

namespace warpbound {
namespace {

constexpr int kPointerBytes = 8;

// The two 16-bit floating-point formats differ only in how they split their bits.
struct SmallFloat {
  int fraction_bits;
  [[nodiscard]] int bias() const { return (1 << (14 - fraction_bits)) - 1; }
  [[nodiscard]] std::uint64_t infinity() const { return 0x7fff >> fraction_bits << fraction_bits; }

  [[nodiscard]] std::uint64_t encode(double value) const {
    const std::uint64_t sign = std::signbit(value) ? 0x8000 : 0;
    if (!std::isfinite(value)) return sign | (std::isnan(value) ? 0x7fff : infinity());
    const int exponent = value == 0 ? 1 - bias() : std::max(std::ilogb(value), 1 - bias());
    const auto fraction = std::llrint(std::ldexp(std::abs(value), fraction_bits - exponent));
    // A normal fraction's leading bit carries into the exponent field.
    return sign |
           std::min<std::uint64_t>(infinity(), (std::int64_t{exponent + bias() - 1} << fraction_bits) + fraction);
  }

  [[nodiscard]] double decode(std::uint64_t bits) const {
    const double sign = (bits & 0x8000) != 0 ? -1 : 1;
    const int size = static_cast<int>(bits & 0x7fff);
    if (static_cast<std::uint64_t>(size) > infinity()) return std::numeric_limits<double>::quiet_NaN();
    if (static_cast<std::uint64_t>(size) == infinity()) return sign * std::numeric_limits<double>::infinity();
    const int field = std::max(size >> fraction_bits, 1);
    return sign * std::ldexp(size - ((field - 1) << fraction_bits), field - bias() - fraction_bits);
  }
};

SmallFloat small_float(ValueType type) { return {type == ValueType::half ? 10 : 7}; }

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

Argument buffer_argument(ValueType type, std::int64_t elements, Fill fill) {
  return {.kind = ArgumentKind::buffer, .type = type, .elements = elements, .fill = fill};
}

Argument integer_argument(ValueType type, std::int64_t value) {
  return {.type = type, .bits = static_cast<std::uint64_t>(value)};
}

Argument floating_argument(ValueType type, double value) {
  if (type == ValueType::float64) return {.type = type, .bits = std::bit_cast<std::uint64_t>(value)};
  if (type == ValueType::float32)
    return {.type = type, .bits = std::bit_cast<std::uint32_t>(static_cast<float>(value))};
  return {.type = type, .bits = small_float(type).encode(value)};
}

double decode_value(ValueType type, std::uint64_t bits) {
  const int unused_bits = 64 - 8 * size_of(type);
  switch (type) {
    case ValueType::float64: return std::bit_cast<double>(bits);
    case ValueType::float32: return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    case ValueType::half:
    case ValueType::bfloat16: return small_float(type).decode(bits);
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
