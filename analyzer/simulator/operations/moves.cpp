#include <cmath>

#include "analyzer/simulator/code/address_map.hpp"
#include "analyzer/simulator/operations/families.hpp"

namespace warpbound::sim {
namespace {

constexpr std::size_t kMostParts = 4;

void move_whole(Step& step) { step.output(0, step.input(0)); }

void move_negated(Step& step) { step.output_truth(0, step.input_truth(0)); }

// mov packs and unpacks vectors. `choice` is the width of the narrower side's parts.
void repack_parts(Step& step) {
  const int bits = step.operation.choice;
  const std::size_t inputs = step.in.inputs.size(), outputs = step.in.outputs.size(), parts = std::max(inputs, outputs);
  std::array<Lanes, kMostParts> results{};
  for (std::size_t part = 0; part < parts; ++part) {
    const Lanes& from = step.input(part * inputs / parts);
    Lanes& to = results[part * outputs / parts];
    const std::size_t from_bit = part % (parts / inputs) * bits, to_bit = part % (parts / outputs) * bits;
    for (int lane = 0; lane < kWarpSize; ++lane) to[lane] |= low_bits(from[lane] >> from_bit, bits) << to_bit;
  }
  for (std::size_t index = 0; index < outputs; ++index) step.output(index, results[index]);
}

void choose_move(const Instruction& in, Operation& operation) {
  const auto [fewer, parts] = std::minmax({in.inputs.size(), in.outputs.size()});
  if (parts > 1) {
    const int bits = in.type().bits * in.type().count << (in.which({"v2", "v4"}) + 1);
    operation.choice = bits / static_cast<int>(parts);
    const bool is_whole = fewer > 0 && parts % fewer == 0 && parts <= kMostParts && operation.choice > 0;
    operation.run = is_whole && bits / fewer <= 64 ? repack_parts : nullptr;
  } else if (!in.inputs.empty() && in.inputs[0].negated) {
    operation.run = move_negated;
  }
}

Bits clamped_integer(Bits value, Type from, Type to) {
  const Bits most = low_bits(~Bits{0}, to.bits) >> (to.is_signed() ? 1 : 0);
  if (!from.is_signed() || static_cast<std::int64_t>(value) >= 0) return std::min(value, most);
  return to.is_signed() ? std::max(value, ~most) : 0;
}

void convert_integer(Step& step) {
  const Type to = step.in.types[0], from = step.in.types[1];
  if (step.operation.saturates)
    return step.map([=](Bits a, Bits, Bits) { return clamped_integer(extended(a, from), from, to); });
  step.map([=](Bits a, Bits, Bits) { return extended(extended(a, from), to); });
}

void convert_to_integer(Step& step) {
  const Type to = step.in.types[0], from = step.in.types[1];
  const Bits most = clamped_integer(~Bits{0}, {Kind::unsigned_integer, 64}, to);
  const double end = std::ldexp(1, to.bits - (to.is_signed() ? 1 : 0));
  step.map([&](Bits a, Bits, Bits) -> Bits {
    const double value = rounded_to_integer(float_input(a, from, step.operation), step.operation.rounding);
    if (std::isnan(value)) return from == kF64 || to.bits == 64 ? Bits{1} << (to.bits - 1) : 0;
    if (value >= end) return most;
    if (!to.is_signed()) return value > 0 ? static_cast<Bits>(value) : 0;
    return value <= -end ? ~most : static_cast<std::int64_t>(value);
  });
}

// Straight to a float, since a double does not hold every integer.
Bits integer_as_float(Bits value, bool is_signed, Type to, const Operation& operation) {
  const auto as = [&](auto zero) -> double {
    using Float = decltype(zero);
    return is_signed ? static_cast<Float>(static_cast<std::int64_t>(value)) : static_cast<Float>(value);
  };
  return float_result(to == kF32 ? as(0.0F) : as(0.0), to, operation);
}

void convert_from_integer(Step& step) {
  const Type to = step.in.types[0], from = step.in.types[1];
  const RoundingScope rounding(step.operation.rounding);
  step.map(
      [&](Bits a, Bits, Bits) { return integer_as_float(extended(a, from), from.is_signed(), to, step.operation); });
}

void convert_float(Step& step) {
  const Type to = step.in.types[0], from = step.in.types[1];
  const bool to_whole = step.operation.choice >= 0, finite = step.operation.second_choice >= 0;
  Operation in_single = step.operation, out = step.operation;  // .ftz concerns only a float
  in_single.flushes = in_single.flushes && from == kF32;
  out.flushes = out.flushes && to == kF32;
  const auto converted = [&](Bits bits) {
    const double value = float_input(bits, from.element(), in_single);
    return float_result(to_whole ? rounded_to_integer(value, out.rounding) : value, to.element(), out, finite);
  };
  step.map([&](Bits a, Bits b, Bits) {
    if (to.count == 1) return converted(a);
    return from.count > 1 ? converted(a >> from.bits) << to.bits | converted(a)
                          : converted(a) << to.bits | converted(b);
  });
}

void convert_and_pack(Step& step) {
  const Type to = step.in.types[0], from = step.in.types[1];
  step.map([=](Bits a, Bits b, Bits c) {
    const auto narrow = [&](Bits value) { return low_bits(clamped_integer(extended(value, from), from, to), to.bits); };
    return to.bits > 16 ? 0 : (c << to.bits | narrow(a)) << to.bits | narrow(b);
  });
}

void choose_conversion(const Instruction& in, Operation& operation) {
  const bool to_float = in.types[0].is_floating(), from_float = in.types[1].is_floating();
  operation.run = to_float ? (from_float ? convert_float : convert_from_integer)
                           : (from_float ? convert_to_integer : convert_integer);
  operation.choice = in.which({"rni", "rzi", "rmi", "rpi"});
  operation.second_choice = in.which({"satfinite"});
}

void convert_address(Step& step) {
  const Bits window = window_of(step.in.space);
  if (window == 0) return move_whole(step);
  const Bits added = step.operation.choice < 0 ? window : 0;
  step.map([added](Bits a, Bits, Bits) { return low_bits(a, 32) | added; });
}

void choose_direction(const Instruction& in, Operation& operation) { operation.choice = in.which({"to"}); }

void test_space(Step& step) {
  step.map([space = step.in.space](Bits a, Bits, Bits) { return Bits{space_at(a) == space}; });
}

}  // namespace

std::span<const Semantics> move_meanings() {
  using enum Takes;
  constexpr std::string_view converts = "rn rz rm rp rna rni rzi rmi rpi ftz sat relu satfinite";
  static constexpr Semantics meanings[]{
      {"mov", any, "v2 v4", move_whole, choose_move},
      {"cvt.pack", integers, "sat", convert_and_pack},
      {"cvt", integers, converts, nullptr, choose_conversion},
      {"cvt", floats, converts, nullptr, choose_conversion},
      {"cvta", integers, "to", convert_address, choose_direction},
      {"isspacep", any, "", test_space},
      {"createpolicy", any, "*", do_nothing},
  };
  return meanings;
}

}  // namespace warpbound::sim
