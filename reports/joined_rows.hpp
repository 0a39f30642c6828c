#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "models/summaries/joined_ranks.hpp"

namespace warpbound {

// A row of a gate or a comparison. Where a job's ranks have one about the same thing, the slowest rank's stands for
// all.
template <class Row>
struct JoinedRow {
  const Row* row;
  int ranks = 1;
};

// For Violation, Change and ProgramChange, in their order. Without `joined`, and where no more than `most_apart` are
// alike, each stays by itself.
template <class Row>
std::vector<JoinedRow<Row>> joined_rows(const std::vector<Row>& rows, const Report& full,
                                        const std::optional<JoinedRanks>& joined, std::size_t most_apart = 1);

// Whether this kernel of the full report is listed together with other ranks'.
bool is_of_job(int kernel, const JoinedRanks& joined);

}  // namespace warpbound
