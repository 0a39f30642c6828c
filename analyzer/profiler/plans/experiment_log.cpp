#include "analyzer/profiler/plans/experiment_log.hpp"

#include <algorithm>
#include <bit>

#include "models/base/strings.hpp"
#include "models/program/time_classes.hpp"

namespace warpbound {
namespace {

// The nearest point takes only a quarter of the resources away. Launches that differ by more than this would hide its
// effect.
constexpr double kWidestSpread = 0.15;
constexpr double kJitterUs = 1;

// After one launch that warms the caches, this follows the Thue-Morse sequence.
bool is_changed(std::int64_t number) {
  return number > 0 && std::popcount(static_cast<std::uint64_t>(number - 1)) % 2 == 1;
}

}  // namespace

std::optional<std::size_t> point_of_launch(std::int64_t number, std::size_t points) {
  if (points == 0 || !is_changed(number) || number >= launches_in_experiment(points)) return std::nullopt;
  return static_cast<std::size_t>((number - 1) / 2) % points;  // Of each two launches, one is changed.
}

std::int64_t launches_in_experiment(std::size_t points, std::int64_t timings) {
  return 1 + 2 * timings * static_cast<std::int64_t>(points);
}

void ExperimentLog::begin(GroupKey key, ExperimentPoint as_written) { entries_[key].as_written = as_written; }

void ExperimentLog::refuse(GroupKey key, NoExperiment reason) { entries_[key].refusal = reason; }

void ExperimentLog::add(GroupKey key, std::uint64_t site, ExperimentPoint point, double time_us) {
  Entry& entry = entries_[key];
  Times& times = entry.sites[site];
  const std::vector<double>& as_written = times[entry.as_written];
  if (point != entry.as_written && !as_written.empty()) added_us_ += std::max(0.0, time_us - as_written.back());
  times[point].push_back(time_us);
}

void ExperimentLog::attach(GroupRow& row) const {
  Observation& observation = row.kernel.observation;
  const auto found = entries_.find(row.key);
  if (found == entries_.end()) {
    observation.notes.push_back(
        no_experiment_sentence(row.has_eager_launches ? NoExperiment::too_few_launches : NoExperiment::in_graph));
    return;
  }
  const Entry& entry = found->second;
  NoExperiment reason = row.has_eager_launches ? NoExperiment::too_few_launches : NoExperiment::in_graph;
  std::vector<double> bases;
  std::map<ExperimentPoint, std::vector<double>, std::greater<>> ratios;
  for (const auto& [site, times] : entry.sites) {
    const std::vector<double>& as_written = times.at(entry.as_written);
    if (as_written.empty()) continue;
    const double base = quantile(as_written, 0.5);
    if (quantile(as_written, 0.85) - quantile(as_written, 0.15) > kWidestSpread * base + kJitterUs) {
      reason = NoExperiment::uneven_launches;
      continue;
    }
    if (base <= 0 || time_bin_of(base) < row.first_bin || time_bin_of(base) > row.last_bin || times.size() < 2)
      continue;
    bases.insert(bases.end(), as_written.begin(), as_written.end());
    for (const auto& [point, timings] : times) {
      if (point == entry.as_written) continue;
      for (const double time_us : timings) ratios[point].push_back(time_us / base);
    }
  }
  if (ratios.empty()) {
    observation.notes.push_back(no_experiment_sentence(entry.refusal.value_or(reason)));
    return;
  }
  if (entry.refusal)
    observation.notes.push_back(
        replace_all(no_experiment_sentence(*entry.refusal), "No experiment", "No further experiment"));

  const double base = quantile(bases, 0.5);
  observation.reported.blocks_per_sm = entry.as_written.blocks_per_sm;
  observation.experiments = {{entry.as_written.blocks_per_sm, entry.as_written.sms, base}};
  for (const bool on_all_sms : {true, false}) {
    for (const auto& [point, values] : ratios) {
      if ((point.sms == entry.as_written.sms) == on_all_sms)
        observation.experiments.push_back({point.blocks_per_sm, point.sms, base * quantile(values, 0.5)});
    }
  }
}

}  // namespace warpbound
