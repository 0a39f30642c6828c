#include "analyzer/gpu/cupti/metric_host.hpp"

#include <cupti_profiler_host.h>

#include "analyzer/gpu/cupti/cupti.hpp"

namespace warpbound {
namespace {

using Host = CUpti_Profiler_Host_Object;

Host* open_host(const Chip& chip, MetricHost::Purpose purpose) {
  // The size leaves out the fields of later headers, which an earlier CUPTI of the same major version refuses.
  CUpti_Profiler_Host_Initialize_Params request{
      .structSize = CUPTI_PROFILER_STRUCT_SIZE(CUpti_Profiler_Host_Initialize_Params, pHostObject),
      .profilerType = purpose == MetricHost::Purpose::sampling ? CUPTI_PROFILER_TYPE_PM_SAMPLING
                                                               : CUPTI_PROFILER_TYPE_RANGE_PROFILER,
      .pChipName = chip.name.c_str(),
      .pCounterAvailabilityImage = chip.availability.empty() ? nullptr : chip.availability.data()};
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

MetricHost::MetricHost(const Chip& chip, Purpose purpose)
    : host_(open_host(chip, purpose), close_host), base_names_(base_metrics(host_.get())) {}

bool MetricHost::knows(std::string_view name) const {
  // Dots come before the unit's two underscores too, as in TPC.TriageCompute.sm__cycles_active.avg.
  return base_names_.contains(name.substr(0, name.find('.', name.find("__"))));
}

void MetricHost::add(std::vector<const char*> names) {
  CUpti_Profiler_Host_ConfigAddMetrics_Params add{.structSize = CUpti_Profiler_Host_ConfigAddMetrics_Params_STRUCT_SIZE,
                                                  .pHostObject = host_.get(),
                                                  .ppMetricNames = names.data(),
                                                  .numMetrics = names.size()};
  WARPBOUND_CUPTI(cuptiProfilerHostConfigAddMetrics, &add);
}

std::vector<std::uint8_t> MetricHost::configuration() const {
  CUpti_Profiler_Host_GetConfigImageSize_Params size{
      .structSize = CUpti_Profiler_Host_GetConfigImageSize_Params_STRUCT_SIZE, .pHostObject = host_.get()};
  WARPBOUND_CUPTI(cuptiProfilerHostGetConfigImageSize, &size);
  std::vector<std::uint8_t> bytes(size.configImageSize);
  CUpti_Profiler_Host_GetConfigImage_Params image{.structSize = CUpti_Profiler_Host_GetConfigImage_Params_STRUCT_SIZE,
                                                  .pHostObject = host_.get(),
                                                  .configImageSize = bytes.size(),
                                                  .pConfigImage = bytes.data()};
  WARPBOUND_CUPTI(cuptiProfilerHostGetConfigImage, &image);
  return bytes;
}

std::vector<double> MetricHost::evaluate(std::span<const std::uint8_t> data, std::size_t index,
                                         std::vector<const char*> names) const {
  std::vector<double> values(names.size());
  CUpti_Profiler_Host_EvaluateToGpuValues_Params request{
      .structSize = CUpti_Profiler_Host_EvaluateToGpuValues_Params_STRUCT_SIZE,
      .pHostObject = host_.get(),
      .pCounterDataImage = data.data(),
      .counterDataImageSize = data.size(),
      .rangeIndex = index,
      .ppMetricNames = names.data(),
      .numMetrics = names.size(),
      .pMetricValues = values.data()};
  WARPBOUND_CUPTI(cuptiProfilerHostEvaluateToGpuValues, &request);
  return values;
}

std::size_t passes_of(std::vector<std::uint8_t> configuration) {
  CUpti_Profiler_Host_GetNumOfPasses_Params request{.structSize = CUpti_Profiler_Host_GetNumOfPasses_Params_STRUCT_SIZE,
                                                    .configImageSize = configuration.size(),
                                                    .pConfigImage = configuration.data()};
  WARPBOUND_CUPTI(cuptiProfilerHostGetNumOfPasses, &request);
  return request.numOfPasses;
}

}  // namespace warpbound
