#include "models/data/observation.hpp"

#include "models/data/architecture.hpp"

namespace warpbound {

double buffer_bytes(const Details& details) {
  double bytes = 0;
  for (const BufferCheck& buffer : details.buffers) bytes += static_cast<double>(buffer.bytes);
  return bytes;
}

int capability_of(const Configuration& configuration) { return compute_capability(configuration.arch.value_or("")); }

bool knows_shared_limit(const Configuration& configuration) {
  return configuration.resources.static_shared_bytes || configuration.launch.dynamic_shared_bytes ||
         configuration.reported.blocks_per_sm || configuration.reported.limits[Resource::shared_memory];
}

}  // namespace warpbound
