#pragma once

#include <cstdint>

// Binary floating-point formats of any width, by way of double.
namespace warpbound {

struct FloatFormat {
  int bits;  // more than its fields need for tf32, which lies at the top of its word
  int exponent_bits;
  int fraction_bits;
  bool operator==(const FloatFormat&) const = default;
};

enum class Rounding : std::uint8_t { nearest, zero, down, up, away };

// Bits above the format's width mean nothing.
double float_value(std::uint64_t bits, FloatFormat format);

// With `finite`, what is too large becomes the largest number instead of an infinity.
std::uint64_t float_bits(double value, FloatFormat format, Rounding rounding = Rounding::nearest, bool finite = false);

double rounded_to_integer(double value, Rounding rounding);

}  // namespace warpbound
