#pragma once

#include <optional>

#include "models/data/report.hpp"
#include "models/summaries/joined_ranks.hpp"
#include "support/json_text.hpp"

// A gate and a comparison as lists of rows. A row has a `kind`, a `text`, and the `kernel` that is listed for it or
// else a `subject`. It stands for as many as its `ranks` says. That of a job's kernel has the `key` and the `rank` of
// its own.
namespace warpbound {

Json gate_json(const Report& full, const std::optional<JoinedRanks>& joined);
Json comparison_json(const Report& full, const std::optional<JoinedRanks>& joined);

}  // namespace warpbound
