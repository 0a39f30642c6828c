#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "models/base/named_enum.hpp"

namespace warpbound {

WARPBOUND_NAMED_ENUM(Resource, warps, blocks, registers, shared_memory, barriers, clusters, tensor_memory)

// What the hardware sets aside for one block.
struct Allocation {
  std::int64_t registers = 0;
  std::int64_t static_shared_bytes = 0;
  std::int64_t dynamic_shared_bytes = 0;
  std::int64_t reserved_shared_bytes = 0;
  std::int64_t rounding_shared_bytes = 0;
  std::int64_t total_shared_bytes = 0;
  std::int64_t shared_bytes_per_sm = 0;  // The carveout that the blocks share.
};

// The blocks per SM that each resource alone would allow. A resource that sets no limit is unset.
using BlockLimits = EnumMap<Resource, std::optional<int>>;

WARPBOUND_NAMED_ENUM(Direction, gain, loss)

// The nearest amount of one resource at which the number of resident blocks changes.
struct Cliff {
  Resource resource = Resource::registers;
  Direction direction = Direction::gain;
  std::int64_t value = 0;   // The registers per thread, shared bytes per block or barriers at the cliff.
  std::int64_t change = 0;  // The difference from the present amount.
  int blocks_per_sm = 0;
  std::string message;
};

}  // namespace warpbound
