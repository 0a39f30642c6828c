#include "models/released/occupancy_advice.hpp"

#include "models/wording/occupancy_text.hpp"

namespace warpbound {

std::vector<Cliff> nearest_cliffs(const Architecture& arch, const BlockNeeds& needs) {
  return worded({.occupancy = {.blocks_per_sm = residency(arch, needs).blocks, .cliffs = find_cliffs(arch, needs)}},
                arch)
      .cliffs;
}

std::vector<std::string> launch_problems(const Architecture& arch, const BlockNeeds& needs) {
  return worded({.needs = needs, .obstacles = block_obstacles(arch, needs)}, arch).problems;
}

std::vector<std::string> launch_notes(const Architecture& arch, const BlockNeeds& needs) {
  return worded({.needs = needs, .provisos = launch_provisos(arch, needs)}, arch).notes;
}

}  // namespace warpbound
