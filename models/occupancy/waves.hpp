#pragma once

#include "models/data/assessment.hpp"
#include "models/occupancy.hpp"

namespace warpbound {

// Clusters start whole and within one GPC, so they leave some of a GPU's places empty.
struct Clustering {
  int blocks = 1;  // in a cluster
  double share_of_places = 1;
};

// Uses the driver's count of active clusters, where there is one.
Clustering clustering_of(const Configuration& configuration, const BlockNeeds& needs, int blocks_per_sm, int sms);

// The blocks that the GPU holds at once.
std::int64_t wave_size(int blocks_per_sm, int sms, const Clustering& clustering = {});

Waves waves_of(std::int64_t blocks, std::int64_t blocks_per_wave);

}  // namespace warpbound
