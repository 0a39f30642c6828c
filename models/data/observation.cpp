#include "models/data/observation.hpp"

#include "models/data/architecture.hpp"

namespace warpbound {

double buffer_bytes(const Observation& observation) {
  double bytes = 0;
  for (const BufferCheck& buffer : observation.buffers) bytes += static_cast<double>(buffer.bytes);
  return bytes;
}

int capability_of(const Observation& observation) { return compute_capability(observation.arch.value_or("")); }

bool knows_shared_limit(const Observation& observation) {
  return observation.resources.static_shared_bytes || observation.launch.dynamic_shared_bytes ||
         observation.reported.blocks_per_sm || observation.reported.limits[Resource::shared_memory];
}

}  // namespace warpbound
