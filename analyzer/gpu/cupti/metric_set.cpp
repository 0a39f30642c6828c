#include "analyzer/gpu/cupti/metric_set.hpp"

#include <algorithm>
#include <cmath>

#include "models/base/errors.hpp"
#include "models/base/strings.hpp"

namespace warpbound {

MetricSet::MetricSet(const Chip& chip, const std::vector<MetricGroup>& groups)
    : host_(chip, MetricHost::Purpose::counting) {
  const auto is_known = [&](std::string_view full) { return host_.knows(full); };
  std::vector<const Metric*> table;
  for (const Metric& metric : metric_table()) table.push_back(&metric);
  if (!is_known("dram__bytes.sum")) {
    for (const Metric& metric : integrated_metrics()) table.push_back(&metric);
  }
  for (const MetricGroup& group : groups) {
    std::vector<const char*> added;
    for (const Metric* row : table) {
      const Metric& metric = *row;
      const auto name = std::find_if(metric.names.begin(), metric.names.end(), is_known);
      if (name == metric.names.end() || std::count(group.counters.begin(), group.counters.end(), metric.counter) == 0)
        continue;
      entry_named(*name).metric = &metric;
      added.push_back(name->c_str());
    }
    for (const std::string& name : group.extra) {
      if (!is_known(name) || !contains(name, ".")) {
        throw InputError(concat(chip.name, " has no metric '", name, "'; name one in full, as in lts__t_sectors.sum"));
      }
      entry_named(name).is_extra = true;
      added.push_back(name.c_str());
    }

    host_.add(added);
  }
  configuration_ = host_.configuration();
}

MetricSet::Entry& MetricSet::entry_named(const std::string& name) {
  const auto found =
      std::find_if(entries_.begin(), entries_.end(), [&](const Entry& entry) { return entry.name == name; });
  return found != entries_.end() ? *found : entries_.emplace_back(Entry{name});
}

std::vector<const char*> MetricSet::names() const {
  std::vector<const char*> pointers;
  for (const Entry& entry : entries_) pointers.push_back(entry.name.c_str());
  return pointers;
}

std::vector<Counter> MetricSet::counters() const {
  std::vector<Counter> counters;
  for (const Entry& entry : entries_) {
    if (entry.metric != nullptr) counters.push_back(entry.metric->counter);
  }
  return counters;
}

std::size_t MetricSet::passes() const { return passes_of(configuration_); }

Readings MetricSet::evaluate(const std::vector<std::uint8_t>& data, std::size_t range) const {
  const std::vector<double> values = host_.evaluate(data, range, names());
  Readings readings;
  for (std::size_t index = 0; index < values.size(); ++index) {
    // Metrics of another pass read NaN, as do units that a MIG slice shares with others.
    if (!std::isfinite(values[index])) continue;
    const Entry& entry = entries_[index];
    if (entry.metric != nullptr) readings.counters[entry.metric->counter] = values[index] * entry.metric->scale;
    if (entry.is_extra) readings.extra[entry.name] = values[index];
  }
  return readings;
}

}  // namespace warpbound
