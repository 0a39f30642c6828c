#pragma once

#include "analyzer/simulator/machine/lanes.hpp"

// A value's evolution is how it would differ in another block, or in a later iteration of a loop that may be cut short.
// It is a compiler's scalar evolution, found while the code runs: along each axis a value is constant, has a stride, or
// is irregular. That tells which blocks and iterations need not run, since they would do the same.
namespace warpbound::sim {

// The grid's three axes, and then one for each of the nested loops that a warp is watched in.
constexpr int kGridAxes = 3;
constexpr int kAxes = 7;

using Axes = std::uint16_t;
constexpr Axes axis_bit(int axis) { return static_cast<Axes>(1U << axis); }
constexpr Axes kGrid = axis_bit(kGridAxes) - 1;
// Two more bits beside the axes. A stale value was carried over skipped iterations without being brought up to date.
constexpr Axes kStale = axis_bit(kAxes);
// An unbounded value may be far from all that was seen: it comes from a file or an atomic, or from a product or a
// quotient of things that vary.
constexpr Axes kUnbounded = axis_bit(kAxes + 1);

// What is left of an irregularity when the loop of that axis is no longer watched.
constexpr Axes after_watch(Axes axes, int axis, bool was_cut) {
  return (axes & axis_bit(axis)) == 0 ? axes : (axes & ~axis_bit(axis)) | (was_cut ? kStale | kUnbounded : 0);
}

// For one step along each axis; the same for all lanes.
using Strides = std::array<std::int64_t, kAxes>;

struct Evolution {
  Strides strides{};
  Axes irregular = 0;  // along which it differs in ways that no stride describes

  bool operator==(const Evolution&) const = default;

  [[nodiscard]] Axes striding() const {
    Axes axes = 0;
    for (int axis = 0; axis < kAxes; ++axis) axes |= strides[axis] != 0 ? axis_bit(axis) : 0;
    return axes;
  }
  // The axes along which it changes at all. After an operation that keeps no stride, these are irregular.
  [[nodiscard]] Axes varying() const { return irregular | striding(); }
};

// How an instruction passes strides on. A comparison is named for the side that it tells from the other two. A `ratio`
// is of floating-point numbers, and a `steep` function is a reciprocal or a power.
enum class EvolutionRule : std::uint8_t {
  none,
  copy,
  shuffle,
  widening,
  sum,
  difference,
  negation,
  low_product,
  wide_product,
  left_shift,
  right_shift,
  quotient,
  remainder,
  mask,
  merge,
  minimum,
  maximum,
  less,
  equal,
  greater,
  ratio,
  steep,
  selection,
  conjunction,
  disjunction
};

// A register's evolution. Threads that have diverged may each have written it with another.
class RegisterEvolution {
 public:
  [[nodiscard]] Evolution read(Mask mask) const {
    if ((mask & ~lanes_) == 0) return evolution_;
    return {.irregular = static_cast<Axes>(others_ | ((mask & lanes_) != 0 ? evolution_.varying() : 0))};
  }

  void write(Mask mask, const Evolution& evolution) {
    if (evolution.strides == evolution_.strides && (lanes_ & ~mask) != 0) {
      evolution_.irregular |= evolution.irregular;
      lanes_ |= mask;
      return;
    }
    if ((lanes_ & ~mask) != 0) others_ |= evolution_.varying();
    if (mask == kAllLanes) others_ = 0;
    evolution_ = evolution;
    lanes_ = mask;
  }

  void make_stale(int axis) {
    evolution_.irregular = after_watch(evolution_.irregular, axis, true);
    others_ = after_watch(others_, axis, true);
  }

  void forget(int axis) {
    evolution_.strides[axis] = 0;
    evolution_.irregular &= ~axis_bit(axis);
    others_ &= ~axis_bit(axis);
  }

 private:
  Evolution evolution_;
  Mask lanes_ = 0;
  Axes others_ = 0;  // along which the other lanes' values vary
};

}  // namespace warpbound::sim
