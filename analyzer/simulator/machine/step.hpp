#pragma once

#include "analyzer/simulator/machine/state.hpp"

namespace warpbound::sim {

struct Step;
using Handler = void (*)(Step&);

// How to execute one instruction, with its modifiers looked up once.
struct Operation {
  Handler run = nullptr;  // null where it is not covered
  bool knows_values = true;
  bool is_needed = true;
  bool is_requested = false;  // Its addresses are checked and counted, whether or not its data are needed.
  bool decides = false;       // A guard, a jump, a selection or a clamp depends on it.
  bool meets = false;         // It waits for the threads of its warp that its last input names.
  EvolutionRule evolution_rule = EvolutionRule::none;
  int choice = 0;  // what these two mean is up to the handler
  int second_choice = 0;
  Rounding rounding = Rounding::nearest;
  bool flushes = false;
  bool saturates = false;
  bool rectifies = false;
};

// One instruction, executed by some threads of a warp.
struct Step {
  BlockState& block;
  Warp& warp;
  Frame& frame;
  int at;
  const Instruction& in;
  const Operation& operation;
  Mask mask;
  Mask waiting = 0;  // set by a handler whose threads must wait, with what for
  Bits waits_for = 0;

  [[nodiscard]] int thread(int lane) const { return warp.index * kWarpSize + lane; }
  [[nodiscard]] const Lanes& read(Slot slot) const {
    if (slot.is_register()) return frame[slot.index];
    if (slot.kind == SlotKind::specials) return warp.specials[slot.index];
    return slot.exists() ? block.constants[slot.index] : kZeros;
  }
  // Zeros for one that it does not have.
  [[nodiscard]] const Lanes& input(std::size_t index) const {
    return index < in.inputs.size() ? read(in.inputs[index]) : kZeros;
  }
  // The first active thread's.
  [[nodiscard]] Bits uniform(std::size_t index) const { return input(index)[first_lane(mask)]; }
  [[nodiscard]] Mask truth(Slot predicate) const;
  [[nodiscard]] Mask input_truth(std::size_t index) const {
    return index < in.inputs.size() ? truth(in.inputs[index]) : 0;
  }

  void output(std::size_t index, const Lanes& values) const;
  void output_truth(std::size_t index, Mask truths) const;
  void output_all(std::size_t index, Bits value) const;

  // `function` gets the first three inputs. It runs for idle lanes too, so it must take any values.
  template <class Function>
  void map(Function function) const {
    const Lanes &a = input(0), &b = input(1), &c = input(2);
    Lanes result;
    for (int lane = 0; lane < kWarpSize; ++lane) result[lane] = function(a[lane], b[lane], c[lane]);
    output(0, result);
  }

  // The bytes that any space but the global one has.
  [[nodiscard]] std::int64_t size_of_space(Space space) const;
  // One of its address operands as generic addresses.
  [[nodiscard]] Lanes addresses(std::size_t index, Space space) const;
  // Throws a KernelFault for an address that is misaligned or outside its memory.
  void check(Direction direction, const Lanes& addresses, Mask lanes, int bytes) const;
  // Checks the request and reports it. The data move apart from this, and only if they are needed.
  void request(Direction direction, const Lanes& addresses, Mask lanes, int bytes) const;
  void load(int lane, Bits address, std::size_t bytes, void* data) const;
  void store(int lane, Bits address, std::size_t bytes, const void* data) const;

  [[noreturn]] void fault(int lane, std::string_view what) const;

  static constexpr Lanes kZeros{};
};

}  // namespace warpbound::sim
