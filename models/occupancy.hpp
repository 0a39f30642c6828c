#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "models/architecture.hpp"
#include "models/named_enum.hpp"

namespace warpbound {

WARPBOUND_NAMED_ENUM(Resource, warps, blocks, registers, shared_memory, barriers, clusters)

// What one block asks of an SM.
struct BlockNeeds {
  int threads = 1;
  int registers = 0;  // per thread
  std::int64_t static_shared_bytes = 0;
  std::int64_t dynamic_shared_bytes = 0;
  int barriers = 1;
  std::optional<int> carveout_percent;  // unset: the driver takes as much as helps
  int cluster_blocks = 1;

  [[nodiscard]] int warps() const { return (threads + kWarpSize - 1) / kWarpSize; }
  [[nodiscard]] std::int64_t shared_bytes() const { return static_shared_bytes + dynamic_shared_bytes; }
};

// What the hardware sets aside for one block.
struct Allocation {
  std::int64_t registers = 0;
  std::int64_t static_shared_bytes = 0;
  std::int64_t dynamic_shared_bytes = 0;
  std::int64_t reserved_shared_bytes = 0;
  std::int64_t rounding_shared_bytes = 0;
  std::int64_t total_shared_bytes = 0;
  std::int64_t shared_bytes_per_sm = 0;  // the carveout that the blocks share
};

// The blocks per SM that each resource alone would allow. Unset: it sets no limit.
using BlockLimits = EnumMap<Resource, std::optional<int>>;

struct Residency {
  BlockLimits limits;
  Allocation allocation;
  int blocks = 0;
};

// NVIDIA's occupancy calculation, as in cuda_occupancy.h with the shared memory opt-in made, plus clusters.
Residency residency(const Architecture& arch, const BlockNeeds& needs);

int tightest(const BlockLimits& limits);
std::vector<Resource> limiters_of(const BlockLimits& limits);

// The smallest carveout that holds `bytes`; the SM's whole shared memory where none does.
std::int64_t carveout_holding(const Architecture& arch, std::int64_t bytes);

// The percentage that makes the driver choose the carveout of this size.
int carveout_percent_for(const Architecture& arch, std::int64_t carveout_bytes);

}  // namespace warpbound
