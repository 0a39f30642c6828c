#pragma once

#include <optional>
#include <vector>

#include "models/data/report.hpp"
#include "models/summaries/job.hpp"

namespace warpbound {

// A report of several ranks as people are shown it. Stored reports and gates keep each rank's own kernels.
struct JoinedRanks {
  // One run stands for all ranks, and one kernel for each group of equal ones: a typical rank's record, under the first
  // rank's key. Counts and total times are sums over the ranks. Other runs are as they were. It has neither gate nor
  // comparison, whose indices are into the full report.
  Report report;
  ParallelJob job;
  std::vector<int> kernel_of;  // For each kernel of the full report, the index of the one that stands for it.
};

// The result is unset unless the report has several processes that mostly run the same kernels, and may be one job.
std::optional<JoinedRanks> join_ranks(const Report& full);

// Keeps only the runs of these ranks, and drops the gate and comparison. A process without a rank goes by its id.
Report only_ranks(Report report, const std::vector<int>& ranks);

}  // namespace warpbound
