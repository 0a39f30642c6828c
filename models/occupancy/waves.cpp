#include "models/occupancy/waves.hpp"

#include <algorithm>
#include <cmath>

namespace warpbound {

Clustering clustering_of(const Configuration& configuration, const BlockNeeds& needs, int blocks_per_sm, int sms) {
  const std::optional<int> active = configuration.reported.active_clusters;
  if (needs.cluster_blocks <= 1 || !(active > 0)) return {needs.cluster_blocks};
  return {needs.cluster_blocks,
          1.0 * *active * needs.cluster_blocks / static_cast<double>(wave_size(blocks_per_sm, sms))};
}

std::int64_t wave_size(int blocks_per_sm, int sms, const Clustering& clustering) {
  const std::int64_t places = std::llround(clustering.share_of_places * blocks_per_sm * sms);
  return std::max<std::int64_t>(1, places - places % clustering.blocks);
}

Waves waves_of(std::int64_t blocks, std::int64_t blocks_per_wave) {
  return {.count = static_cast<double>(blocks) / static_cast<double>(blocks_per_wave),
          .blocks_per_wave = blocks_per_wave,
          .tail_blocks = blocks % blocks_per_wave,
          .efficiency = static_cast<double>(blocks) / static_cast<double>(round_up(blocks, blocks_per_wave))};
}

}  // namespace warpbound
