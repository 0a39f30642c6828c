#include "models/released/occupancy_step.hpp"

#include "models/wording/what_if_text.hpp"

namespace warpbound {

std::optional<OccupancyStep> best_occupancy_step(const Subject& subject, const Demand& demand,
                                                 const Occupancy& occupancy) {
  const std::optional<MoreBlocks> step = find_more_blocks(subject, demand, occupancy);
  return step ? std::optional(OccupancyStep{more_blocks_text(*step, subject), step->speedup}) : std::nullopt;
}

}  // namespace warpbound
