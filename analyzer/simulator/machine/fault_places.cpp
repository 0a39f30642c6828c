#include "analyzer/simulator/machine/fault_places.hpp"

#include <cstring>
#include <set>

#include "analyzer/simulator/code/address_map.hpp"
#include "analyzer/simulator/code/slice.hpp"
#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"

namespace warpbound::sim {
namespace {

// The pointer that a load of a parameter gives; 0 for any other instruction.
Bits parameter_loaded_by(const Instruction& in, const Step& step) {
  if (in.space != Space::parameter || in.addresses.empty() || in.addresses[0].base.kind != SlotKind::constants)
    return 0;
  const Bits offset = step.block.program.constants[in.addresses[0].base.index] + in.addresses[0].offset - kSpaceStart;
  const std::vector<std::uint8_t>& parameters = step.block.memory.parameters();
  Bits value = 0;
  if (in.type().bytes() == sizeof value && offset < parameters.size() && offset + sizeof value <= parameters.size())
    std::memcpy(&value, &parameters[offset], sizeof value);
  return value;
}

// Null where none is near.
const Buffer* nearest_buffer(const std::vector<Buffer>& buffers, Bits address) {
  const auto distance = [&](const Buffer& buffer) {
    return buffer.holds(address, 1)   ? 0
           : address < buffer.address ? buffer.address - address
                                      : address - (buffer.address + buffer.bytes - 1);
  };
  const auto nearest = std::ranges::min_element(buffers, {}, distance);
  // One that is nearer to 0 came from a null pointer.
  return nearest != buffers.end() && distance(*nearest) <= std::min<Bits>(kLargestBuffer, address) ? &*nearest
                                                                                                   : nullptr;
}

// A wild index can carry an address past other buffers, so the buffer is the one whose pointer it was added to. Where
// the code does not show that, it is the nearest.
const Buffer* buffer_meant(const Step& step, Bits address) {
  const Program& program = step.block.program;
  const auto writers = writers_of_registers(program);
  std::set<const Buffer*> buffers;
  const auto note = [&](Bits value) {
    if (step.block.memory.holds(value, 1)) buffers.insert(&step.block.memory.buffer_at(value));
  };
  std::set<int> seen;
  std::vector<Slot> pending;
  for (const Address& each : step.in.addresses) pending.push_back(each.base);
  while (!pending.empty()) {
    const Slot slot = pending.back();
    pending.pop_back();
    if (slot.kind == SlotKind::constants) note(program.constants[slot.index]);
    if (!slot.is_register() || !seen.insert(slot.index).second) continue;
    for (const int writer : writers[slot.index]) {
      const Instruction& in = program.instructions[writer];
      note(parameter_loaded_by(in, step));
      if (in.is_any({"mov", "cvta", "add", "mad", "selp"}))
        pending.insert(pending.end(), in.inputs.begin(), in.inputs.end());
      if (in.name == "sub" && !in.inputs.empty()) pending.push_back(in.inputs[0]);
    }
  }
  return buffers.size() == 1 ? *buffers.begin() : nearest_buffer(step.block.memory.buffers(), address);
}

std::string offset_text(std::int64_t offset, std::string_view what, std::int64_t size) {
  return concat("offset ", count_text(offset), " of ", what, ", which has ", plural(size, "byte"));
}

std::string wild_index_hint(const std::vector<Buffer>& buffers) {
  const auto wild = std::ranges::find_if(buffers, [](const Buffer& buffer) {
    const FillFormula& formula = buffer.formula;
    return buffer.is_read && formula.fill == Fill::random && formula.low == formula.high && !is_floating(formula.type);
  });
  if (wild == buffers.end()) return "";
  return concat(". The values of ", wild->label, " are random over all bits; :random(0,END) keeps them in a range");
}

}  // namespace

std::string place_text(const Step& step, Bits address) {
  const Space space = space_at(address);
  const Buffer* buffer = buffer_meant(step, address);
  std::string text;
  if (space != Space::global) {
    text = offset_text(sign_extended(offset_in_window(address), 32),
                       space == Space::shared     ? "shared memory"
                       : space == Space::local    ? "its local memory"
                       : space == Space::constant ? "constant memory"
                                                  : "the parameters",
                       step.size_of_space(space));
  } else if (buffer == nullptr) {
    text = concat("address ", address, ", which is in no buffer");
  } else {
    text = offset_text(static_cast<std::int64_t>(address - buffer->address), buffer->label, buffer->bytes);
  }
  return text + wild_index_hint(step.block.memory.buffers());
}

}  // namespace warpbound::sim
