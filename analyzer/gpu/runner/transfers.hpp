#pragma once

#include "models/data/curve.hpp"

namespace warpbound {

// Copy rates against size, to the GPU and back, for pinned and pageable memory. Needs a current context.
std::vector<Curve> measure_transfers();

}  // namespace warpbound
