#include "models/wording/labels.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"

namespace warpbound {

std::string_view unit_label(Unit unit) {
  constexpr auto labels = enum_table<Unit, std::string_view>({{Unit::dram, "DRAM"},
                                                              {Unit::l2, "L2"},
                                                              {Unit::l1_shared, "L1/shared memory"},
                                                              {Unit::fp32, "the FP32 pipe"},
                                                              {Unit::fp64, "the FP64 pipe"},
                                                              {Unit::integer, "the integer pipe"},
                                                              {Unit::special, "the special-function pipe"},
                                                              {Unit::tensor, "the tensor pipe"},
                                                              {Unit::issue, "instruction issue"},
                                                              {Unit::block_start, "the block scheduler"}});
  return labels[unit];
}

std::string_view limiter_phrase(Limiter limiter) {
  constexpr auto phrases =
      enum_table<Limiter, std::string_view>({{Limiter::dram, "DRAM"},
                                             {Limiter::l2, "L2"},
                                             {Limiter::l1_shared, "L1 and shared memory"},
                                             {Limiter::fp32, "FP32 pipe"},
                                             {Limiter::fp16, "FP16 pipe"},
                                             {Limiter::fp64, "FP64 pipe"},
                                             {Limiter::integer, "integer pipe"},
                                             {Limiter::special, "special-function pipe"},
                                             {Limiter::tensor, "tensor pipe"},
                                             {Limiter::issue, "instruction issue"},
                                             {Limiter::block_launch, "blocks cannot start fast enough"},
                                             {Limiter::memory_latency, "too few loads in flight"},
                                             {Limiter::execution_latency, "dependent instructions"},
                                             {Limiter::barrier, "waiting at barriers"},
                                             {Limiter::small_grid, "the grid is too small"}});
  return phrases[limiter];
}

std::vector<std::string> percent_texts(const std::vector<double>& parts) {
  std::vector<double> percents(parts.size());
  std::ranges::transform(parts, percents.begin(), [](double part) { return std::round(100 * part); });
  std::vector<std::size_t> by_rise(parts.size());
  std::iota(by_rise.begin(), by_rise.end(), 0);
  std::ranges::stable_sort(by_rise, {}, [&](std::size_t index) { return 100 * parts[index] - percents[index]; });
  double excess = std::reduce(percents.begin(), percents.end()) - 100;
  for (const std::size_t index : by_rise) {
    if (excess-- > 0) --percents[index];
  }
  std::vector<std::string> texts(parts.size());
  std::ranges::transform(percents, texts.begin(), [](double percent) { return percent_text(percent / 100); });
  return texts;
}

std::string resource_label(Resource resource) { return replace_all(name_of(resource), "_", " "); }

std::string limiters_label(const Occupancy& occupancy) {
  std::vector<std::string> labels;
  labels.reserve(occupancy.limiters.size());
  for (const Resource resource : occupancy.limiters) labels.push_back(resource_label(resource));
  return join(labels, " and ");
}

std::string_view rule_description(Rule rule) {
  constexpr auto descriptions = enum_table<Rule, std::string_view>(
      {{Rule::launchable, "Every kernel must be able to launch"},
       {Rule::min_occupancy, "Least theoretical occupancy"},
       {Rule::min_blocks_per_sm, "Fewest resident blocks per SM"},
       {Rule::max_registers, "Most registers per thread"},
       {Rule::max_shared_bytes, "Most shared memory per block, static and dynamic"},
       {Rule::max_stack_bytes, "Most stack per thread"},
       {Rule::max_spill_bytes, "Most spill stores per thread"},
       {Rule::verdicts, "Allowed verdicts"},
       {Rule::min_share_of_peak, "Least measured share of peak of the busiest unit"},
       {Rule::max_lost_blocks, "Most resident blocks lost since the baseline"},
       {Rule::max_new_spill_bytes, "Most growth of spills since the baseline"},
       {Rule::max_slowdown, "Most growth of time since the baseline, beyond the noise: 3% or 0.03"},
       {Rule::optimized, "No kernel of the input or the baseline may be a debug build (-G)"}});
  return descriptions[rule];
}

}  // namespace warpbound
