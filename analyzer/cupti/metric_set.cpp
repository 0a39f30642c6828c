#include "analyzer/cupti/metric_set.hpp"

#include <cupti_profiler_host.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "analyzer/cupti/cupti.hpp"
#include "models/base/strings.hpp"

namespace warpbound {
namespace {

using Host = CUpti_Profiler_Host_Object;

Host* open_host(const std::string& chip, const std::vector<std::uint8_t>& availability) {
  // Without the fields of later headers, which an earlier CUPTI of the same major version refuses.
  CUpti_Profiler_Host_Initialize_Params request{
      .structSize = CUPTI_PROFILER_STRUCT_SIZE(CUpti_Profiler_Host_Initialize_Params, pHostObject),
      .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER,
      .pChipName = chip.c_str(),
      .pCounterAvailabilityImage = availability.empty() ? nullptr : availability.data()};
  WARPBOUND_CUPTI(cuptiProfilerHostInitialize, &request);
  return request.pHostObject;
}

void close_host(Host* host) {
  CUpti_Profiler_Host_Deinitialize_Params request{.structSize = CUpti_Profiler_Host_Deinitialize_Params_STRUCT_SIZE,
                                                  .pHostObject = host};
  WARPBOUND_CUPTI_RESULT(cuptiProfilerHostDeinitialize, &request);
}

std::set<std::string, std::less<>> base_metrics(Host* host) {
  std::set<std::string, std::less<>> names;
  for (const CUpti_MetricType type :
       {CUPTI_METRIC_TYPE_COUNTER, CUPTI_METRIC_TYPE_RATIO, CUPTI_METRIC_TYPE_THROUGHPUT}) {
    CUpti_Profiler_Host_GetBaseMetrics_Params request{
        .structSize = CUpti_Profiler_Host_GetBaseMetrics_Params_STRUCT_SIZE, .pHostObject = host, .metricType = type};
    WARPBOUND_CUPTI(cuptiProfilerHostGetBaseMetrics, &request);
    names.insert(request.ppMetricNames, request.ppMetricNames + request.numMetrics);
  }
  return names;
}

}  // namespace

MetricSet::MetricSet(const Chip& chip, const std::vector<MetricGroup>& groups)
    : host_(open_host(chip.name, chip.availability), close_host) {
  // One unknown name would make every later addition fail.
  const auto known = base_metrics(host_.get());
  const auto is_known = [&](std::string_view full) { return known.contains(full.substr(0, full.find('.'))); };
  for (const MetricGroup& group : groups) {
    std::vector<const char*> added;
    for (const Metric& metric : metric_table()) {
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
    // A whole group in one call, because each call starts a pass.
    CUpti_Profiler_Host_ConfigAddMetrics_Params add{
        .structSize = CUpti_Profiler_Host_ConfigAddMetrics_Params_STRUCT_SIZE,
        .pHostObject = host_.get(),
        .ppMetricNames = added.data(),
        .numMetrics = added.size()};
    WARPBOUND_CUPTI(cuptiProfilerHostConfigAddMetrics, &add);
  }
  CUpti_Profiler_Host_GetConfigImageSize_Params size{
      .structSize = CUpti_Profiler_Host_GetConfigImageSize_Params_STRUCT_SIZE, .pHostObject = host_.get()};
  WARPBOUND_CUPTI(cuptiProfilerHostGetConfigImageSize, &size);
  configuration_.resize(size.configImageSize);
  CUpti_Profiler_Host_GetConfigImage_Params image{.structSize = CUpti_Profiler_Host_GetConfigImage_Params_STRUCT_SIZE,
                                                  .pHostObject = host_.get(),
                                                  .configImageSize = configuration_.size(),
                                                  .pConfigImage = configuration_.data()};
  WARPBOUND_CUPTI(cuptiProfilerHostGetConfigImage, &image);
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

std::size_t MetricSet::passes() const {
  std::vector<std::uint8_t> configuration = configuration_;
  CUpti_Profiler_Host_GetNumOfPasses_Params request{.structSize = CUpti_Profiler_Host_GetNumOfPasses_Params_STRUCT_SIZE,
                                                    .configImageSize = configuration.size(),
                                                    .pConfigImage = configuration.data()};
  WARPBOUND_CUPTI(cuptiProfilerHostGetNumOfPasses, &request);
  return request.numOfPasses;
}

Readings MetricSet::evaluate(const std::vector<std::uint8_t>& data, std::size_t range) const {
  std::vector<const char*> names = this->names();
  std::vector<double> values(names.size());
  CUpti_Profiler_Host_EvaluateToGpuValues_Params request{
      .structSize = CUpti_Profiler_Host_EvaluateToGpuValues_Params_STRUCT_SIZE,
      .pHostObject = host_.get(),
      .pCounterDataImage = data.data(),
      .counterDataImageSize = data.size(),
      .rangeIndex = range,
      .ppMetricNames = names.data(),
      .numMetrics = names.size(),
      .pMetricValues = values.data()};
  WARPBOUND_CUPTI(cuptiProfilerHostEvaluateToGpuValues, &request);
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
