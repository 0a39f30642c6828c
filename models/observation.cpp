#include "models/observation.hpp"

#include <limits>

namespace warpbound {

std::optional<BlockNeeds> block_needs(const Observation& observation, const Architecture& arch) {
  const LaunchShape& launch = observation.launch;
  if (!launch.block) return std::nullopt;
  const auto count = [](const Dim3& size) {
    return static_cast<int>(std::clamp<std::int64_t>(volume(size), 1, std::numeric_limits<int>::max() / 2));
  };
  BlockNeeds needs{.threads = count(*launch.block),
                   .registers = observation.resources.registers.value_or(0),
                   .static_shared_bytes = observation.resources.static_shared_bytes.value_or(0),
                   .dynamic_shared_bytes = launch.dynamic_shared_bytes.value_or(0),
                   .barriers = observation.resources.barriers.value_or(1),
                   .cluster_blocks = launch.cluster ? count(*launch.cluster) : 1};
  if (launch.carveout_bytes) needs.carveout_percent = carveout_percent_for(arch, *launch.carveout_bytes);
  return needs;
}

double buffer_bytes(const Observation& observation) {
  double bytes = 0;
  for (const BufferCheck& buffer : observation.buffers) bytes += static_cast<double>(buffer.bytes);
  return bytes;
}

}  // namespace warpbound
