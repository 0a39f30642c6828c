#pragma once

#include "analyzer/launch/launch.hpp"

namespace warpbound {

// Replaces each of its tensor maps with the driver's encoding. Its regions cannot move afterwards.
void encode_tensor_maps(Launch& launch);

}  // namespace warpbound
