#include "models/data/observation.hpp"

namespace warpbound {

double buffer_bytes(const Observation& observation) {
  double bytes = 0;
  for (const BufferCheck& buffer : observation.buffers) bytes += static_cast<double>(buffer.bytes);
  return bytes;
}

}  // namespace warpbound
