#pragma once

#include <cstdint>

// Converts between double and binary floating-point formats of any width.
namespace warpbound {

struct FloatFormat {
  int bits;  // For tf32 this is more than the fields need, and they lie at the top of the word.
  int exponent_bits;
  int fraction_bits;
  bool operator==(const FloatFormat&) const = default;
};

enum class Rounding : std::uint8_t { nearest, zero, down, up, away };

// Bits above the format's width are ignored.
double float_value(std::uint64_t bits, FloatFormat format);

// With `finite`, a value that is too large becomes the largest number instead of an infinity.
std::uint64_t float_bits(double value, FloatFormat format, Rounding rounding = Rounding::nearest, bool finite = false);

double rounded_to_integer(double value, Rounding rounding);

}  // namespace warpbound
