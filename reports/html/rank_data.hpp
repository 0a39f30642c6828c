#pragma once

#include <optional>
#include <vector>

#include "models/summaries/joined_ranks.hpp"
#include "support/json_text.hpp"

// What the page keeps of each rank: enough to link to any rank's kernel, in a few bytes for each.
namespace warpbound {

// The ranks' times, their spreads and the stragglers. Ranks go by their place in its `ranks`.
Json job_json(const ParallelJob& job);

// One kernel's spread, and its members' `places`, `keys` and `totals_us`. The first two are lists of
// [first, step, count, middle]. A key is `stem`, the middle, and "#" with the number unless that is 0.
Json kernel_ranks_json(const Report& full, const ParallelJob& job, const KernelAcrossRanks& kernel);

// The single ranks' kernels that the page holds in full: all of a small job, else those that a reader is led to.
std::vector<int> kernels_kept_in_full(const Report& full, const std::optional<JoinedRanks>& joined);

}  // namespace warpbound
