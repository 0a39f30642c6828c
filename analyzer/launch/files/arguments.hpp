#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/base/float_formats.hpp"
#include "models/base/named_enum.hpp"

namespace warpbound {

WARPBOUND_NAMED_ENUM(ValueType, int8, uint8, int16, uint16, int32, uint32, int64, uint64, half, bfloat16, float32,
                     float64)
WARPBOUND_NAMED_ENUM(Fill, zeros, random, iota, permutation, file, constant)
WARPBOUND_NAMED_ENUM(ArgumentKind, scalar, buffer, structure)

int size_of(ValueType type);
FloatFormat format_of(ValueType floating);
constexpr bool is_floating(ValueType type) {
  return type == ValueType::half || type == ValueType::bfloat16 || type == ValueType::float32 ||
         type == ValueType::float64;
}

struct Argument {
  ArgumentKind kind = ArgumentKind::scalar;
  ValueType type = ValueType::int32;
  std::uint64_t bits = 0;     // a scalar's value, or a constant fill's, as it lies in memory
  std::int64_t elements = 0;  // of a buffer
  Fill fill = Fill::zeros;
  std::string file;
  std::vector<Argument> members;               // of a structure
  int alignment = 0;                           // of a structure, where it is more than its members'
  std::optional<std::array<double, 2>> range;  // of a random fill; it leaves out its end
  bool fill_chosen = true;                     // false for the zeros of a buffer that was given no fill
};

// A __constant__ or __device__ variable that is set before the launch.
struct Symbol {
  std::string name;  // as in the source; prepare() replaces it with the module's own spelling
  Argument value;
  bool is_array = false;     // whether a buffer's elements lie in the variable itself, which otherwise points to them
  bool is_optional = false;  // whether the code may lack the variable, as a baseline's may
};

Argument buffer_argument(ValueType type, std::int64_t elements, Fill fill);
Argument integer_argument(ValueType type, std::int64_t value);
Argument floating_argument(ValueType type, double value);

// The value of one element as it lies in memory.
double decode_value(ValueType type, std::uint64_t bits);

// An argument as the kernel receives it, laid out by the C rules.
struct PackedArgument {
  struct Pointer {
    std::size_t offset;
    const Argument* buffer;
  };
  std::vector<std::uint8_t> bytes;
  std::vector<Pointer> pointers;                                 // where the buffers' addresses belong
  std::vector<std::pair<std::size_t, const Argument*>> scalars;  // with their offsets
};

PackedArgument pack(const Argument& argument);

// "argument 2 (table)" for index 1; `name` may be empty.
std::string argument_label(std::size_t index, const std::string& name);

// A variable's symbol as its source spells it, without the namespaces that the compiler adds.
std::string variable_name(const std::string& symbol);

// Throws an InputError that names the first argument whose count or size does not suit the kernel.
void check_arguments(const std::vector<Argument>& arguments, const std::vector<int>& parameter_bytes,
                     const std::string& signature);

}  // namespace warpbound
