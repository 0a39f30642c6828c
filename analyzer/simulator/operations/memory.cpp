#include <cmath>
#include <cstring>

#include "analyzer/simulator/operations/families.hpp"

namespace warpbound::sim {
namespace {

constexpr int kWidestAccess = 32;
using Piece = std::array<std::uint8_t, kWidestAccess + sizeof(Bits)>;  // so that any element can be read as a word

Bits word_at(const Piece& piece, std::size_t offset) {
  Bits word = 0;
  std::memcpy(&word, &piece[offset], sizeof word);
  return word;
}

// `choice` is the number of elements.
void choose_vector(const Instruction& in, Operation& operation) {
  operation.choice = 1 << (in.which({"v2", "v4", "v8"}) + 1);
  const int bytes = in.type().bytes();
  const bool has_registers = in.role != Role::load || std::ssize(in.outputs) == operation.choice;
  if (bytes == 0 || bytes > 8 || bytes * operation.choice > kWidestAccess || !has_registers) operation.run = nullptr;
}

void load_values(Step& step) {
  const Type type = step.in.type();
  const int count = step.operation.choice;
  const std::size_t size = type.bytes();
  const Lanes addresses = step.addresses(0, step.in.space);
  step.request(Direction::load, addresses, step.mask, count * type.bytes());
  if (!step.operation.is_needed) return;
  Piece piece{};
  Bits loaded = 0;  // Threads often read the same.
  each_lane(step.mask, [&](int lane) {
    const bool is_private = step.in.space == Space::local || step.in.space == Space::generic;
    if (is_private || addresses[lane] != loaded) step.load(lane, loaded = addresses[lane], count * size, piece.data());
    for (int element = 0; element < count; ++element) {
      const Slot output = step.in.outputs[element];
      if (output.exists()) step.frame[output.index][lane] = extended(word_at(piece, element * size), type);
    }
  });
}

void store_values(Step& step) {
  const int count = step.operation.choice;
  const std::size_t size = step.in.type().bytes();
  const Lanes addresses = step.addresses(0, step.in.space);
  step.request(Direction::store, addresses, step.mask, count * step.in.type().bytes());
  if (!step.operation.is_needed) return;
  each_lane(step.mask, [&](int lane) {
    Piece piece;
    for (int element = 0; element < count; ++element)
      std::memcpy(&piece[element * size], &step.input(element)[lane], sizeof(Bits));
    step.store(lane, addresses[lane], count * size, piece.data());
  });
}

enum class AtomicOperation {
  add,
  min,
  max,
  increment,
  decrement,
  bit_and,
  bit_or,
  bit_xor,
  exchange,
  compare_and_swap
};

Bits updated_floats(AtomicOperation update, Bits old, Bits given, Type type) {
  Bits result = 0;
  for (int shift = 0; shift < type.count * type.bits; shift += type.bits) {
    const double a = float_value(old >> shift, type.element()), b = float_value(given >> shift, type.element());
    const double value = update == AtomicOperation::add   ? a + b
                         : update == AtomicOperation::min ? std::fmin(a, b)
                                                          : std::fmax(a, b);
    result |= float_bits(value, type.element()) << shift;
  }
  return result;
}

Bits updated(AtomicOperation update, Bits old, Bits given, Bits third, Type type) {
  if (type.is_floating()) return updated_floats(update, old, given, type);
  given = extended(given, type);
  const bool is_less =
      type.is_signed() ? static_cast<std::int64_t>(old) < static_cast<std::int64_t>(given) : old < given;
  switch (update) {
    case AtomicOperation::add: return old + given;
    case AtomicOperation::min: return is_less ? old : given;
    case AtomicOperation::max: return is_less ? given : old;
    case AtomicOperation::increment: return is_less ? old + 1 : 0;
    case AtomicOperation::decrement: return old == 0 || old > given ? given : old - 1;
    case AtomicOperation::bit_and: return old & given;
    case AtomicOperation::bit_or: return old | given;
    case AtomicOperation::bit_xor: return old ^ given;
    case AtomicOperation::exchange: return given;
    default: return old == given ? third : old;
  }
}

void update_atomically(Step& step) {
  const Type type = step.in.type();
  const int count = step.operation.choice;
  const Lanes addresses = step.addresses(0, step.in.space);
  step.request(Direction::atomic, addresses, step.mask, count * type.bytes());
  if (!step.operation.is_needed) return void(++step.block.changes);
  each_lane(step.mask, [&](int lane) {
    for (int element = 0; element < count; ++element) {
      const Bits address = addresses[lane] + static_cast<Bits>(element) * type.bytes();
      Bits old = 0;
      step.load(lane, address, type.bytes(), &old);
      old = extended(old, type);
      const Bits value = updated(static_cast<AtomicOperation>(step.operation.second_choice), old,
                                 step.input(element)[lane], step.input(1)[lane], type);
      step.store(lane, address, type.bytes(), &value);
      step.block.changes += extended(value, type) != old ? 1 : 0;
      if (element < std::ssize(step.in.outputs) && step.in.outputs[element].exists())
        step.frame[step.in.outputs[element].index][lane] = old;
    }
  });
}

void choose_update(const Instruction& in, Operation& operation) {
  using enum AtomicOperation;
  static constexpr std::pair<std::string_view, AtomicOperation> updates[]{
      {"add", add},     {"min", min},   {"max", max},     {"inc", increment}, {"dec", decrement},
      {"and", bit_and}, {"or", bit_or}, {"xor", bit_xor}, {"exch", exchange}, {"cas", compare_and_swap}};
  choose_vector(in, operation);
  for (const auto& [name, update] : updates) {
    if (in.has(name)) operation.second_choice = static_cast<int>(update);
  }
}

void order_memory(Step& step) {
  if (step.in.is_system_fence()) step.block.remark(Remark::system_fence, step.at);
}

}  // namespace

std::span<const Semantics> memory_meanings() {
  using enum Takes;
  constexpr std::string_view accesses =
      "v2 v4 v8 weak volatile relaxed acquire release mmio cta cluster gpu sys ca cg cs lu cv wb wt nc L1::* L2::*";
  constexpr std::string_view updates =
      "v2 v4 v8 relaxed acquire release acq_rel cta cluster gpu sys noftz L2::* add min max inc dec and or xor exch "
      "cas";
  static constexpr Semantics meanings[]{
      {"ld", any, accesses, load_values, choose_vector},
      {"ldu", any, accesses, load_values, choose_vector},
      {"st", any, accesses, store_values, choose_vector},
      {"atom", any, updates, update_atomically, choose_update},
      {"red", any, updates, update_atomically, choose_update},
      // Hints and fences change nothing where all memory is in order.
      {"prefetch", any, "*", do_nothing},
      {"prefetchu", any, "*", do_nothing},
      {"applypriority", any, "*", do_nothing},
      {"discard", any, "*", do_nothing},
      {"membar", any, "*", order_memory},
      {"fence", any, "*", order_memory},
  };
  return meanings;
}

}  // namespace warpbound::sim
