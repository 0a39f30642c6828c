#pragma once

#include "models/summaries/job.hpp"
#include "reports/json/field_macro.hpp"

namespace warpbound {

void fields(auto& field, Spread& value) {
  WARPBOUND_FIELD(least_us);
  WARPBOUND_FIELD(median_us);
  WARPBOUND_FIELD(most_us);
  WARPBOUND_FIELD(least_run);
  WARPBOUND_FIELD(most_run);
}

void fields(auto& field, RankTimes& value) {
  WARPBOUND_FIELD(run);
  WARPBOUND_FIELD(rank);
  WARPBOUND_FIELD(host);
  WARPBOUND_FIELD(process);
  WARPBOUND_FIELD(kernel_time_us);
  WARPBOUND_FIELD(collective_us);
  WARPBOUND_FIELD(idle_time_us);
  WARPBOUND_FIELD(complete);
}

void fields(auto& field, Straggler& value) {
  WARPBOUND_FIELD(run);
  WARPBOUND_FIELD(excess_us);
  WARPBOUND_FIELD(kernel);
  WARPBOUND_FIELD(kernel_excess_us);
}

// `members` is left out, because it is as long as the full report's list of kernels.
void fields(auto& field, KernelAcrossRanks& value) {
  WARPBOUND_FIELD(kernel);
  WARPBOUND_FIELD(typical_run);
  WARPBOUND_FIELD(total);
  WARPBOUND_FIELD(other_verdicts);
}

void fields(auto& field, ParallelJob& value) {
  WARPBOUND_FIELD(run);
  WARPBOUND_FIELD(ranks);
  WARPBOUND_FIELD(kernel_time);
  WARPBOUND_FIELD(own_work);
  WARPBOUND_FIELD(collectives);
  WARPBOUND_FIELD(idle_time);
  WARPBOUND_FIELD(stragglers);
  WARPBOUND_FIELD(kernels);
  field.unless_usual("is_one_job", value.is_one_job, true);
}

}  // namespace warpbound
