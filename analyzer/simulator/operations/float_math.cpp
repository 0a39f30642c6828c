#include <cfenv>
#include <cmath>
#include <limits>

#include "analyzer/simulator/operations/families.hpp"

namespace warpbound::sim {
namespace {

using Formula = double (*)(double, double, double);

// A double holds enough bits that rounding its result again gives the narrower type's own.
void apply_formula(Step& step, auto formula) {
  const Type type = step.in.type().element();
  const RoundingScope rounding(step.operation.rounding);
  Lanes results{};
  each_lane(step.mask, [&](int lane) {
    for (int shift = 0; shift < step.in.type().count * type.bits; shift += type.bits) {
      const auto input = [&](int index) { return float_input(step.input(index)[lane] >> shift, type, step.operation); };
      results[lane] |= float_result(formula(input(0), input(1), input(2)), type, step.operation) << shift;
    }
  });
  step.output(0, results);
}

template <Formula formula>
void by_formula(Step& step) {
  apply_formula(step, formula);
}

template <double (*function)(double)>
double of_first(double a, double /*b*/, double /*c*/) {
  return function(a);
}

double float_sum(double a, double b, double /*c*/) { return a + b; }
double float_difference(double a, double b, double /*c*/) { return a - b; }
double float_product(double a, double b, double /*c*/) { return a * b; }
double float_quotient(double a, double b, double /*c*/) { return a / b; }
double fused(double a, double b, double c) { return std::fma(a, b, c); }
double fused_single(double a, double b, double c) {
  return std::fma(static_cast<float>(a), static_cast<float>(b), static_cast<float>(c));
}
double reciprocal(double a) { return 1 / a; }
double reciprocal_root(double a) { return 1 / std::sqrt(a); }
double opposite(double a) { return -a; }
double with_sign_of_first(double a, double b, double /*c*/) { return std::copysign(b, a); }

void take_extreme(Step& step) {
  const Extreme extreme(step.in);
  const bool has_third = step.in.inputs.size() > 2, joins_signs = step.in.has("xorsign");
  apply_formula(step, [&](double a, double b, double c) {
    const double value = has_third ? extreme(extreme(a, b), c) : extreme(a, b);
    return joins_signs && std::signbit(a) != std::signbit(b) ? -value : value;
  });
}

// Plain float arithmetic is most of what steers a kernel such as a ray marcher, so it has a short way.
template <Formula formula>
void plain_single(Step& step) {
  step.map([](Bits a, Bits b, Bits c) -> Bits {
    const auto value = [](Bits bits) { return std::bit_cast<float>(static_cast<std::uint32_t>(bits)); };
    return std::bit_cast<std::uint32_t>(static_cast<float>(formula(value(a), value(b), value(c))));
  });
}

template <Formula formula>
void prefer_plain(const Instruction& in, Operation& operation) {
  if (in.type() != kF32 || operation.rounding != Rounding::nearest) return;
  operation.run = operation.flushes || operation.saturates ? by_formula<formula> : plain_single<formula>;
}

// Mixed precision, which sm_100 has, is not covered.
template <Formula formula>
void prefer_plain_if_uniform(const Instruction& in, Operation& operation) {
  prefer_plain<formula>(in, operation);
  if (in.types[1] != in.types[0]) operation.run = nullptr;
}

double flushed(double value, Type type) {
  const double smallest = type == kF64   ? std::numeric_limits<double>::min()
                          : type == kF16 ? 0x1p-14
                                         : std::numeric_limits<float>::min();
  return std::abs(value) < smallest ? std::copysign(0.0, value) : value;
}

}  // namespace

Extreme::Extreme(const Instruction& in)
    : larger_(in.name == "max" || in.has("max")), by_size_(in.has("abs")), spreads_nan_(in.has("NaN")) {}

double Extreme::operator()(double a, double b) const {
  if (by_size_) a = std::abs(a), b = std::abs(b);
  if (std::isnan(a) || std::isnan(b)) return std::isnan(a) == spreads_nan_ ? a : b;
  return (a == b ? std::signbit(b) : a > b) == larger_ ? a : b;
}

RoundingScope::RoundingScope(Rounding rounding)
    : changed_(rounding != Rounding::nearest && rounding != Rounding::away) {
  if (changed_)
    std::fesetround(rounding == Rounding::zero ? FE_TOWARDZERO : rounding == Rounding::up ? FE_UPWARD : FE_DOWNWARD);
}

RoundingScope::~RoundingScope() {
  if (changed_) std::fesetround(FE_TONEAREST);
}

double float_input(Bits bits, Type type, const Operation& operation) {
  return operation.flushes ? flushed(float_value(bits, type), type) : float_value(bits, type);
}

Bits float_result(double value, Type type, const Operation& operation, bool finite) {
  if (operation.saturates) value = value > 0 ? std::min(value, 1.0) : 0;
  if (operation.rectifies && value <= 0) value = 0;
  return float_bits(operation.flushes ? flushed(value, type) : value, type, operation.rounding, finite);
}

std::span<const Semantics> float_meanings() {
  using enum Takes;
  constexpr std::string_view rounded = "rn rz rm rp ftz sat relu approx full";
  static constexpr Semantics meanings[]{
      {"add", floats, rounded, by_formula<float_sum>, prefer_plain_if_uniform<float_sum>},
      {"sub", floats, rounded, by_formula<float_difference>, prefer_plain_if_uniform<float_difference>},
      {"mul", floats, rounded, by_formula<float_product>, prefer_plain_if_uniform<float_product>},
      {"fma", floats, rounded, by_formula<fused>, prefer_plain_if_uniform<fused_single>},
      {"mad", floats, rounded, by_formula<fused>, prefer_plain_if_uniform<fused_single>},
      {"div", floats, rounded, by_formula<float_quotient>},
      {"rcp", floats, rounded, by_formula<of_first<reciprocal>>},
      {"sqrt", floats, rounded, by_formula<of_first<std::sqrt>>},
      {"rsqrt", floats, rounded, by_formula<of_first<reciprocal_root>>},
      {"sin", floats, rounded, by_formula<of_first<std::sin>>},
      {"cos", floats, rounded, by_formula<of_first<std::cos>>},
      {"lg2", floats, rounded, by_formula<of_first<std::log2>>},
      {"ex2", floats, rounded, by_formula<of_first<std::exp2>>},
      {"tanh", floats, rounded, by_formula<of_first<std::tanh>>},
      {"abs", floats, "ftz", by_formula<of_first<std::fabs>>},
      {"neg", floats, "ftz", by_formula<of_first<opposite>>},
      {"copysign", floats, "", by_formula<with_sign_of_first>},
      {"min", floats, "ftz NaN abs xorsign", take_extreme},
      {"max", floats, "ftz NaN abs xorsign", take_extreme},
  };
  return meanings;
}

}  // namespace warpbound::sim
