#include "analyzer/simulator/machine/step.hpp"

#include <cstring>

#include "analyzer/simulator/code/address_map.hpp"
#include "analyzer/simulator/machine/fault_places.hpp"
#include "analyzer/simulator/machine/stops.hpp"
#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"

namespace warpbound::sim {
namespace {

// Whether all these bytes lie in one buffer or state space that may be used so.
bool is_allowed(const Step& step, Direction direction, Bits address, Bits bytes) {
  const Space space = space_at(address);
  if (space == Space::global) return step.block.memory.holds(address, bytes);
  if (direction != Direction::load && (space == Space::constant || space == Space::parameter)) return false;
  const auto size = static_cast<Bits>(step.size_of_space(space));
  return offset_in_window(address) < size && bytes <= size - offset_in_window(address);
}

// The lowest and the highest address, and all their bits together.
struct Span {
  Bits low = ~Bits{0};
  Bits high = 0;
  Bits bits = 0;

  Span(const Lanes& addresses, Mask lanes) {
    each_lane(lanes, [&](int lane) {
      low = std::min(low, addresses[lane]);
      high = std::max(high, addresses[lane]);
      bits |= addresses[lane];
    });
  }
};

// Returns whether all lanes are in one buffer or state space.
bool check_span(const Step& step, Direction direction, const Lanes& addresses, Mask lanes, int bytes,
                const Span& span) {
  const Bits width = span.high - span.low;
  const bool is_in_one = width < kBufferSpacing && is_allowed(step, direction, span.low, width + bytes);
  if (is_in_one && (span.bits & (bytes - 1)) == 0) return true;
  each_lane(lanes, [&](int lane) {
    const bool is_inside = is_allowed(step, direction, addresses[lane], bytes);
    if (is_inside && (addresses[lane] & (bytes - 1)) == 0) return;
    step.fault(lane, concat(direction == Direction::load ? "reads " : "writes ", plural(bytes, "byte"),
                            is_inside ? " misaligned, at " : " out of bounds, at ", place_text(step, addresses[lane])));
  });
  return false;
}

}  // namespace

std::int64_t Step::size_of_space(Space space) const {
  switch (space) {
    case Space::shared: return std::ssize(block.shared);
    case Space::local: return frame.local_end;
    case Space::constant: return std::ssize(block.memory.constants());
    default: return std::ssize(block.memory.parameters());
  }
}

Mask Step::truth(Slot predicate) const {
  const Lanes& values = read(predicate);
  Mask truths = 0;
  for (int lane = 0; lane < kWarpSize; ++lane) truths |= static_cast<Mask>(values[lane] & 1) << lane;
  return predicate.negated ? ~truths : truths;
}

void Step::output(std::size_t index, const Lanes& values) const {
  if (index >= in.outputs.size() || !in.outputs[index].exists()) return;
  Lanes& target = frame[in.outputs[index].index];
  if (mask == kAllLanes) {
    target = values;
  } else {
    each_lane(mask, [&](int lane) { target[lane] = values[lane]; });
  }
}

void Step::output_truth(std::size_t index, Mask truths) const {
  if (index >= in.outputs.size()) return;
  Lanes values;
  for (int lane = 0; lane < kWarpSize; ++lane) values[lane] = truths >> lane & 1;
  output(index, values);
}

void Step::output_all(std::size_t index, Bits value) const {
  Lanes values;
  values.fill(value);
  output(index, values);
}

Lanes Step::addresses(std::size_t index, Space space) const {
  if (index >= in.addresses.size())
    throw InputError(concat(block.program.where(in), ": ", in.opcode, " lacks an address"));
  const Lanes& base = read(in.addresses[index].base);
  const auto offset = static_cast<Bits>(in.addresses[index].offset);
  const Bits window = window_of(space);
  const Bits kept = window == 0 ? ~Bits{0} : 0xffffffff;
  Lanes result;
  for (int lane = 0; lane < kWarpSize; ++lane) result[lane] = ((base[lane] + offset) & kept) | window;
  return result;
}

void Step::check(Direction direction, const Lanes& addresses, Mask lanes, int bytes) const {
  if (lanes != 0) check_span(*this, direction, addresses, lanes, bytes, Span(addresses, lanes));
}

void Step::request(Direction direction, const Lanes& addresses, Mask lanes, int bytes) const {
  if (lanes == 0) return;
  const Span span(addresses, lanes);
  const Space space = space_at(span.low);
  if (!check_span(*this, direction, addresses, lanes, bytes, span)) {
    // One request for each buffer or state space.
    Mask lowest = 0;
    each_lane(lanes, [&](int lane) {
      lowest |= Mask{is_allowed(*this, direction, span.low, addresses[lane] - span.low + bytes)} << lane;
    });
    request(direction, addresses, lowest, bytes);
    return request(direction, addresses, lanes & ~lowest, bytes);
  }
  if (direction == Direction::store) ++block.changes;
  if (direction != Direction::load && space == Space::global) {
    if (!operation.is_needed) block.memory.skip_write(span.low);
    if (frame.depth == 0) each_lane(lanes, [&](int lane) { warp.last_store[lane] = at; });
  }
  if (in.passes_argument) return;
  const std::size_t buffer = space == Space::global ? block.memory.buffer_at(span.low).index : 0;
  block.steps += block.observer->access({at, space, direction, addresses, lanes, bytes, buffer});
}

void Step::load(int lane, Bits address, std::size_t bytes, void* data) const {
  const Space space = space_at(address);
  block.unset.load(block.memory, thread(lane), address, bytes);
  if (space == Space::global && operation.decides && in.role == Role::load &&
      block.memory.was_changed_by_other_block(address, bytes))
    block.remark(Remark::others_decide, at);
  if (space == Space::global) return block.memory.read(address, bytes, data);
  const std::vector<std::uint8_t>& memory = space == Space::shared     ? block.shared
                                            : space == Space::local    ? warp.local[lane]
                                            : space == Space::constant ? block.memory.constants()
                                                                       : block.memory.parameters();
  std::memcpy(data, &memory[offset_in_window(address)], bytes);
}

void Step::store(int lane, Bits address, std::size_t bytes, const void* data) const {
  const Space space = space_at(address);
  block.unset.store(block.memory, thread(lane), address, bytes);
  if (space == Space::global) return block.memory.write(address, bytes, data);
  std::memcpy(&(space == Space::shared ? block.shared : warp.local[lane])[offset_in_window(address)], data, bytes);
}

void Step::fault(int lane, std::string_view what) const {
  throw KernelFault(concat(block.program.where(in), ": ", block.thread_name(warp, lane), " ", what));
}

}  // namespace warpbound::sim
