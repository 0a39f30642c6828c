#pragma once

#include "models/step_advice/step_view.hpp"

namespace warpbound {

// Light operations that one kernel could do together.
struct Chain {
  Operations operations;
  double bytes = 0;        // that they pass through memory now
  double fused_bytes = 0;  // that the one kernel would
  double floor_us = 0;
};

// Needs a device. Every light operation that is not `left_out` is in one chain, if only by itself.
std::vector<Chain> chains_of(const StepView& view, const Operations& left_out = {});
// Takes the operations as one chain, whatever lies between them.
Chain chain_of(const StepView& view, Operations operations);

}  // namespace warpbound
