#pragma once

#include <string>

#include "models/summaries/joined_ranks.hpp"

namespace warpbound {

// Writes the spread between ranks, the stragglers and the kernels that differ most.
std::string markdown_job(const JoinedRanks& joined, bool verbose);

}  // namespace warpbound
