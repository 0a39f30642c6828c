#include "analyzer/simulator/tracking/evolution_rules.hpp"

// Like the values, strides mean nothing above their type's width.
namespace warpbound::sim {
namespace {

__extension__ using Exact = __int128;

Evolution summed(Evolution a, const Evolution& b, Bits factor = 1) {
  for (int axis = 0; axis < kAxes; ++axis)
    a.strides[axis] = static_cast<std::int64_t>(static_cast<Bits>(a.strides[axis]) + factor * b.strides[axis]);
  a.irregular |= b.irregular;
  return a;
}

Evolution with_irregular(Evolution evolution, Axes irregular) {
  evolution.irregular |= irregular;
  return evolution;
}

class Rules {
 public:
  Rules(const Step& step, Horizon& horizon) : step_(step), in_(step.in), horizon_(horizon) {}

  Evolution result() {
    Axes varying = 0, striding = 0;
    for (const Slot& slot : in_.inputs) {
      const Evolution evolution = evolution_of(step_, slot);
      varying |= evolution.varying();
      striding |= evolution.striding();
    }
    if (varying == 0) return {};
    const EvolutionRule rule = step_.operation.evolution_rule;
    if (rule == EvolutionRule::selection) return selected(step_.input_truth(2), input(2).irregular);
    if (rule == EvolutionRule::conjunction || rule == EvolutionRule::disjunction) return joined(rule, varying);
    if (const std::optional<Evolution> evolution = striding != 0 ? of_integers(rule) : std::nullopt) return *evolution;
    return {.irregular = static_cast<Axes>(varying | (has_tail(rule) ? kUnbounded : 0))};
  }

 private:
  [[nodiscard]] Evolution input(std::size_t index) const {
    return index < in_.inputs.size() ? evolution_of(step_, in_.inputs[index]) : Evolution{};
  }

  // Maps the values to numbers from 0 up that are in the same order.
  [[nodiscard]] Lanes ordinals(std::size_t index, Type type) const {
    const Bits kept = low_bits(~Bits{0}, type.bits), flip = type.is_signed() ? Bits{1} << (type.bits - 1) : 0;
    Lanes lanes = step_.input(index);
    for (Bits& value : lanes) value = (value ^ flip) & kept;
    return lanes;
  }

  // An input's value, if all of the step's threads have the same.
  [[nodiscard]] std::optional<Bits> shared_value(std::size_t index, Type type) const {
    const Bits first = extended(step_.uniform(index), type);
    bool is_shared = true;
    each_lane(step_.mask, [&](int lane) { is_shared &= extended(step_.input(index)[lane], type) == first; });
    return is_shared ? std::optional(first) : std::nullopt;
  }

  // An input's value, if it is moreover the same in every block and iteration.
  [[nodiscard]] std::optional<Bits> fixed_value(std::size_t index, Type type) const {
    return index < in_.inputs.size() && input(index).varying() == 0 ? shared_value(index, type) : std::nullopt;
  }

  [[nodiscard]] bool has_tail(EvolutionRule rule) const {
    using enum EvolutionRule;
    if (rule == quotient || rule == ratio || rule == left_shift) return input(1).varying() != 0;
    return rule == steep || ((rule == low_product || rule == wide_product) && !fixed_value(0, in_.type()) &&
                             !fixed_value(1, in_.type()));
  }

  // `places` are the threads' in a range from 0 to `last`.
  Axes stays_in_piece(const Strides& strides, const Lanes& places, Bits last) {
    Bits lowest = last, highest = 0;
    each_lane(step_.mask,
              [&](int lane) { lowest = std::min(lowest, places[lane]), highest = std::max(highest, places[lane]); });
    return horizon_.confine_to_piece(step_.warp, strides, static_cast<double>(lowest),
                                     static_cast<double>(last - highest), static_cast<double>(last) + 1);
  }

  // An input's evolution as a number that does not wrap round.
  Evolution unwrapped(std::size_t index, Type type) {
    Evolution evolution = input(index);
    if (evolution.striding() == 0) return evolution;
    for (std::int64_t& stride : evolution.strides) stride = sign_extended(stride, type.bits);
    return with_irregular(evolution,
                          stays_in_piece(evolution.strides, ordinals(index, type), low_bits(~Bits{0}, type.bits)));
  }

  std::optional<Evolution> product(Type type, bool widens) {
    const std::array factors{widens ? unwrapped(0, type) : input(0), widens ? unwrapped(1, type) : input(1)};
    const Axes first = factors[0].striding(), second = factors[1].striding();
    if ((first & second) != 0 || ((first & kGrid) != 0 && (second & kGrid) != 0)) return std::nullopt;
    Evolution evolution = input(2);
    for (const int side : {0, 1}) {
      const std::optional<Bits> other = factors[side].striding() == 0 ? 0 : shared_value(1 - side, type);
      if (!other || (factors[side].striding() != 0 && factors[1 - side].irregular != 0)) return std::nullopt;
      evolution = summed(evolution, factors[side], *other);
    }
    return evolution;
  }

  struct Division {
    Evolution quotient, remainder;
  };

  // Divides the first input, rounding down. The divisor is a power of two, or else the input is not negative.
  Division divided(const Evolution& evolution, Bits by, Type type) {
    const Exact divisor = by;
    Division parts;
    for (int axis = 0; axis < kAxes; ++axis) {
      const Exact stride = evolution.strides[axis], whole = (stride + (stride < 0 ? -divisor : divisor) / 2) / divisor;
      parts.quotient.strides[axis] = static_cast<std::int64_t>(whole);
      parts.remainder.strides[axis] = static_cast<std::int64_t>(stride - whole * divisor);
    }
    Lanes rests = step_.input(0);
    const bool is_shift = std::has_single_bit(by);
    for (Bits& rest : rests) rest = is_shift ? rest & (by - 1) : low_bits(rest, type.bits) % by;
    parts.quotient.irregular = evolution.irregular | stays_in_piece(parts.remainder.strides, rests, by - 1);
    parts.remainder.irregular = parts.quotient.irregular;
    return parts;
  }

  std::optional<Evolution> division(Type type, bool is_remainder) {
    const std::optional<Bits> divisor = fixed_value(1, type);
    if (!divisor || static_cast<std::int64_t>(*divisor) <= 0) return std::nullopt;
    bool is_negative = false;
    each_lane(step_.mask, [&](int lane) { is_negative |= sign_extended(step_.input(0)[lane], type.bits) < 0; });
    if (is_negative && type.is_signed()) return std::nullopt;
    const Division parts = divided(unwrapped(0, {Kind::unsigned_integer, type.bits}), *divisor, type);
    return is_remainder ? parts.remainder : parts.quotient;
  }

  // A run of ones keeps the remainder by its upper end, less that by its lower end.
  std::optional<Evolution> masked(Type type) {
    const std::optional<Bits> mask = fixed_value(1, type);
    if (!mask || *mask == 0) return std::nullopt;
    const int low = std::countr_zero(*mask), high = low + std::countr_one(*mask >> low);
    if (high != static_cast<int>(std::bit_width(*mask))) return std::nullopt;
    const Evolution upper = high == type.bits ? input(0) : divided(input(0), Bits{1} << high, type).remainder;
    return low == 0 ? upper : summed(upper, divided(input(0), Bits{1} << low, type).remainder, ~Bits{0});
  }

  // Compilers write a sum so where one side has only bits below all that change in the other.
  [[nodiscard]] std::optional<Evolution> merged_bits(Type type) const {
    const int moving = input(0).striding() != 0 ? 0 : 1;
    if (input(1 - moving).striding() != 0) return std::nullopt;
    Bits strides = 0, other = 0;
    for (const std::int64_t stride : input(moving).strides) strides |= stride;
    each_lane(step_.mask, [&](int lane) { other |= low_bits(step_.input(1 - moving)[lane], type.bits); });
    if (static_cast<int>(std::bit_width(other)) > std::countr_zero(strides)) return std::nullopt;
    return summed(input(0), input(1));
  }

  // Keeps each thread's first input on its side of the second. The flags say which sides count as apart from being
  // equal. Returns the threads for which it is less, and what is irregular.
  std::pair<Mask, Axes> ordered(Type type, bool parts_less, bool parts_greater) {
    const Evolution gap = summed(unwrapped(0, type), unwrapped(1, type), ~Bits{0});
    double down = HUGE_VAL, up = HUGE_VAL;
    Mask less = 0;
    const Lanes a = ordinals(0, type), b = ordinals(1, type);
    each_lane(step_.mask, [&](int lane) {
      const double difference =
          a[lane] < b[lane] ? -static_cast<double>(b[lane] - a[lane]) : static_cast<double>(a[lane] - b[lane]);
      less |= Mask{difference < 0} << lane;
      for (const double first_above : {parts_less ? 0 : HUGE_VAL, parts_greater ? 1 : HUGE_VAL}) {
        if (difference < first_above) up = std::min(up, first_above - 1 - difference);
        if (difference >= first_above) down = std::min(down, difference - first_above);
      }
    });
    if (gap.irregular != 0 && (gap.irregular & gap.striding()) == gap.striding()) return {less, gap.varying()};
    return {less, static_cast<Axes>(gap.irregular | horizon_.confine(step_.warp, gap.strides, down, up))};
  }

  Evolution compared(Type type, bool parts_less, bool parts_greater) {
    return {.irregular = static_cast<Axes>(ordered(type, parts_less, parts_greater).second | input(2).irregular)};
  }

  // `first` are the threads that take the first input, and the others take the second.
  [[nodiscard]] Evolution selected(Mask first, Axes irregular) const {
    const Evolution a = input(0), b = input(1);
    if (a.strides == b.strides) return with_irregular(a, b.irregular | irregular);
    if (irregular == 0 && (step_.mask & ~first) == 0) return a;
    if (irregular == 0 && (step_.mask & first) == 0) return b;
    return {.irregular = static_cast<Axes>(a.varying() | b.varying() | irregular)};
  }

  // An operand that never changes and decides the result alone hides the other's evolution.
  [[nodiscard]] Evolution joined(EvolutionRule rule, Axes varying) const {
    for (const int side : {0, 1}) {
      const Mask open = rule == EvolutionRule::conjunction ? step_.input_truth(side) : ~step_.input_truth(side);
      if (input(side).irregular == 0 && (open & step_.mask) == 0) return {};
    }
    return {.irregular = varying};
  }

  std::optional<Evolution> shifted(Type type, bool is_left) {
    const std::optional<Bits> count = fixed_value(1, {Kind::bits, 32});
    if (!count || *count >= type.bits) return std::nullopt;
    if (is_left) return summed({}, input(0), Bits{1} << *count);
    return divided(unwrapped(0, type), Bits{1} << *count, type).quotient;
  }

  Evolution extreme(Type type, bool is_minimum) {
    const auto [less, irregular] = ordered(type, true, false);
    return selected(is_minimum ? less : ~less, irregular);
  }

  std::optional<Evolution> of_integers(EvolutionRule rule) {
    using enum EvolutionRule;
    const Type type = in_.type();
    switch (rule) {
      case copy: return input(0);
      case shuffle: return input(1).varying() == 0 ? std::optional(input(0)) : std::nullopt;
      case widening: return unwrapped(0, in_.types[1]);
      case sum: return summed(input(0), input(1));
      case difference: return summed(input(0), input(1), ~Bits{0});
      case negation: return summed({}, input(0), ~Bits{0});
      case low_product:
      case wide_product: return product(type, rule == wide_product);
      case left_shift:
      case right_shift: return shifted(type, rule == left_shift);
      case quotient:
      case remainder: return division(type, rule == remainder);
      case mask: return masked(type);
      case merge: return merged_bits(type);
      case minimum:
      case maximum: return extreme(type, rule == minimum);
      case less:
      case equal:
      case greater: return compared(type, rule != greater, rule != less);
      default: return std::nullopt;
    }
  }

  const Step& step_;
  const Instruction& in_;
  Horizon& horizon_;
};

}  // namespace

EvolutionRule evolution_rule_for(const Instruction& in) {
  using enum EvolutionRule;
  static constexpr std::pair<std::string_view, EvolutionRule> rules[]{
      {"mov", copy},        {"cvta", copy},    {"cvt", copy},        {"add", sum},         {"sub", difference},
      {"neg", negation},    {"not", negation}, {"mul", low_product}, {"mad", low_product}, {"shl", left_shift},
      {"shr", right_shift}, {"div", quotient}, {"rem", remainder},   {"and", mask},        {"or", merge},
      {"xor", merge},       {"min", minimum},  {"max", maximum}};
  const Type type = in.type();
  if (in.name == "selp") return in.inputs.size() == 3 ? selection : none;
  if (type.kind == Kind::predicate) return in.name == "and" ? conjunction : in.name == "or" ? disjunction : none;
  if (type.is_floating() && in.is_any({"div", "rcp", "rsqrt", "ex2"})) return in.name == "div" ? ratio : steep;
  if (!type.is_integer() || !in.types[1].is_integer() || type.count > 1 || type.bits > 64) return none;
  if (in.name == "setp")
    return in.which({"eq", "ne"}) >= 0 ? equal : in.which({"lt", "ge", "lo", "hs"}) >= 0 ? less : greater;
  if (in.name == "shfl") return shuffle;
  const auto* row = std::ranges::find(rules, in.name, [](const auto& each) { return each.first; });
  if (row == std::end(rules) || in.outputs.size() != 1 || in.which({"sat", "relu", "hi"}) >= 0) return none;
  if (row->second == copy) return in.inputs.size() != 1 ? none : in.types[1].bits < type.bits ? widening : copy;
  return in.has("wide") ? wide_product : row->second;
}

Evolution evolution_of(const Step& step, Slot slot) {
  if (slot.is_register()) return step.frame.evolution(slot.index).read(step.mask);
  return slot.kind == SlotKind::specials ? step.block.special_evolutions[slot.index] : Evolution{};
}

Evolution evolution_of_result(const Step& step, Horizon& horizon) { return Rules(step, horizon).result(); }

}  // namespace warpbound::sim
