#include "analyzer/gpu/cupti/sample_set.hpp"

#include <cmath>

#include "analyzer/inputs/metrics/metric_table.hpp"
#include "models/base/errors.hpp"
#include "models/base/strings.hpp"

namespace warpbound {

SampleSet::SampleSet(const std::string& chip) : metrics_(sampled_metrics(chip)) {
  // A sum that lacks one of its parts would read too low.
  const auto leave_out = [&](Counter counter) {
    std::erase_if(metrics_, [&](const SampledMetric& metric) { return metric.counter == counter; });
  };
  host_.emplace(Chip{chip}, MetricHost::Purpose::sampling);
  for (const SampledMetric& metric : sampled_metrics(chip)) {
    if (!host_->knows(metric.name)) leave_out(metric.counter);
  }
  while (!metrics_.empty()) {
    host_->add(names());
    configuration_ = host_->configuration();
    if (passes_of(configuration_) == 1) return;
    leave_out(metrics_.back().counter);
    host_.emplace(Chip{chip}, MetricHost::Purpose::sampling);
  }
  throw MachineError(concat(chip, " has no counters that can be sampled"));
}

std::vector<const char*> SampleSet::names() const {
  std::vector<const char*> pointers(metrics_.size());
  std::transform(metrics_.begin(), metrics_.end(), pointers.begin(),
                 [](const SampledMetric& metric) { return metric.name.c_str(); });
  return pointers;
}

std::optional<std::string> SampleSet::gaps() const {
  const auto counters_in = [](const std::vector<SampledMetric>& metrics) {
    std::vector<Counter> counters(metrics.size());
    std::ranges::transform(metrics, counters.begin(), &SampledMetric::counter);
    return counters;
  };
  std::vector<Counter> wanted = counters_in(sampled_metrics("GH100"));  // which can sample the most
  std::erase_if(wanted, [](Counter counter) { return is_of_optional_part(counter) || counter == Counter::dram_busy; });
  return left_out_note(wanted, counters_in(metrics_),
                       "this GPU cannot sample them with the rest, and only counted passes have them");
}

Counters SampleSet::evaluate(std::span<const std::uint8_t> data, std::size_t sample) const {
  const std::vector<double> values = host_->evaluate(data, sample, names());
  Counters counters;
  for (std::size_t index = 0; index < values.size(); ++index) {
    const SampledMetric& metric = metrics_[index];
    if (std::isfinite(values[index]))
      counters[metric.counter] = counters.or_zero(metric.counter) + values[index] * metric.scale;
  }
  return counters;
}

}  // namespace warpbound
