#include <cmath>

#include "analyzer/simulator/operations/families.hpp"

namespace warpbound::sim {
namespace {

// A comparison is the set of these for which it holds.
constexpr int kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8;

constexpr std::pair<std::string_view, int> kComparisons[]{{"eq", kEqual},
                                                          {"ne", kLess | kGreater},
                                                          {"lt", kLess},
                                                          {"le", kLess | kEqual},
                                                          {"gt", kGreater},
                                                          {"ge", kGreater | kEqual},
                                                          {"lo", kLess},
                                                          {"ls", kLess | kEqual},
                                                          {"hi", kGreater},
                                                          {"hs", kGreater | kEqual},
                                                          {"equ", kEqual | kUnordered},
                                                          {"neu", kLess | kGreater | kUnordered},
                                                          {"ltu", kLess | kUnordered},
                                                          {"leu", kLess | kEqual | kUnordered},
                                                          {"gtu", kGreater | kUnordered},
                                                          {"geu", kGreater | kEqual | kUnordered},
                                                          {"num", kLess | kEqual | kGreater},
                                                          {"nan", kUnordered}};

void choose_comparison(const Instruction& in, Operation& operation) {
  for (const auto& [name, outcomes] : kComparisons) {
    if (in.has(name)) operation.choice = outcomes;
  }
  operation.second_choice = in.which({"and", "or", "xor"});
  if (in.types[1].bits == 0 || in.types[1].bits * in.types[1].count > 64) operation.run = nullptr;
}

// Compares the values that start at bit `shift` of the first two inputs.
Mask compared(const Step& step, Type type, int shift) {
  const Lanes &a = step.input(0), &b = step.input(1);
  Mask less = 0, greater = 0, unordered = 0;
  if (type.is_floating()) {
    each_lane(step.mask, [&](int lane) {
      const double x = float_input(a[lane] >> shift, type, step.operation);
      const double y = float_input(b[lane] >> shift, type, step.operation);
      less |= Mask{x < y} << lane, greater |= Mask{x > y} << lane, unordered |= Mask{std::isunordered(x, y)} << lane;
    });
  } else {
    // At the top of a word, and with the sign flipped, any integer compares as unsigned.
    const int up = 64 - type.bits;
    const Bits flip = type.is_signed() ? Bits{1} << 63 : 0;
    for (int lane = 0; lane < kWarpSize; ++lane) {
      const Bits x = a[lane] << up ^ flip, y = b[lane] << up ^ flip;
      less |= Mask{x < y} << lane, greater |= Mask{x > y} << lane;
    }
  }
  const auto if_in = [&](int outcome, Mask lanes) { return (step.operation.choice & outcome) != 0 ? lanes : 0; };
  return if_in(kLess, less) | if_in(kGreater, greater) | if_in(kUnordered, unordered) |
         if_in(kEqual, ~(less | greater | unordered));
}

Mask joined(const Step& step, Mask truths) {
  const int how = step.operation.second_choice;
  if (how < 0) return truths;
  const Mask other = step.input_truth(2);
  return how == 0 ? truths & other : how == 1 ? truths | other : truths ^ other;
}

void set_predicate(Step& step) {
  const Type type = step.in.type();
  const Mask first = compared(step, type.element(), 0);
  const Mask second = joined(step, type.count > 1 ? compared(step, type.element(), type.bits) : ~first);
  step.output_truth(0, joined(step, first));
  step.output_truth(1, second);
}

void set_value(Step& step) {
  const Type to = step.in.types[0], from = step.in.types[1];
  const Bits truth =
      to.is_floating() ? float_bits(1, to.element()) : low_bits(~Bits{0}, from.count > 1 ? from.bits : 64);
  Lanes results{};
  for (int shift = 0; shift < from.count * from.bits; shift += from.bits)
    each_lane(joined(step, compared(step, from.element(), shift)), [&](int lane) { results[lane] |= truth << shift; });
  step.output(0, results);
}

void select_by_predicate(Step& step) {
  const Bits wanted = step.in.inputs.size() > 2 && step.in.inputs[2].negated ? 0 : 1;
  step.map([wanted](Bits a, Bits b, Bits c) { return (c & 1) == wanted ? a : b; });
}

void select_by_sign(Step& step) {
  step.map([&, floating = step.in.types[1].is_floating()](Bits a, Bits b, Bits c) {
    return (floating ? float_input(c, kF32, step.operation) >= 0 : sign_extended(c, 32) >= 0) ? a : b;
  });
}

void test_float(Step& step) {
  const int test = step.in.which({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
  step.map([test, type = step.in.type()](Bits a, Bits, Bits) -> Bits {
    const double value = float_value(a, type);
    const bool subnormal =
        (type == kF32 ? std::fpclassify(static_cast<float>(value)) : std::fpclassify(value)) == FP_SUBNORMAL;
    const std::array answers{false,
                             std::isfinite(value),
                             std::isinf(value),
                             !std::isnan(value),
                             std::isnan(value),
                             std::isfinite(value) && !subnormal,
                             subnormal};
    return answers[test + 1] ? 1 : 0;
  });
}

}  // namespace

std::span<const Semantics> comparison_meanings() {
  using enum Takes;
  constexpr std::string_view compares = "eq ne lt le gt ge lo ls hi hs equ neu ltu leu gtu geu num nan and or xor ftz";
  static constexpr Semantics meanings[]{
      {"setp", integers, compares, set_predicate, choose_comparison},
      {"setp", floats, compares, set_predicate, choose_comparison},
      {"set", any, compares, set_value, choose_comparison},
      {"selp", any, "", select_by_predicate},
      {"slct", any, "ftz", select_by_sign},
      {"testp", floats, "finite infinite number notanumber normal subnormal", test_float},
  };
  return meanings;
}

}  // namespace warpbound::sim
