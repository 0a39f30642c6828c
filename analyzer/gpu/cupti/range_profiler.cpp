#include "analyzer/gpu/cupti/range_profiler.hpp"

#include <cupti_profiler_target.h>
#include <cupti_range_profiler.h>

#include <algorithm>

#include "analyzer/gpu/cupti/cupti.hpp"

namespace warpbound {

Chip chip_of(CUcontext context, int device) {
  Chip chip{.name = chip_name_of(device)};
  // The size leaves out the fields of later headers, which an earlier CUPTI of the same major version refuses.
  CUpti_Profiler_GetCounterAvailability_Params available{
      .structSize = CUPTI_PROFILER_STRUCT_SIZE(CUpti_Profiler_GetCounterAvailability_Params, pCounterAvailabilityImage),
      .ctx = context};
  WARPBOUND_CUPTI(cuptiProfilerGetCounterAvailability, &available);
  chip.availability.resize(available.counterAvailabilityImageSize);
  available.pCounterAvailabilityImage = chip.availability.data();
  WARPBOUND_CUPTI(cuptiProfilerGetCounterAvailability, &available);
  return chip;
}

RangeProfiler::RangeProfiler(CUcontext context) {
  CUpti_RangeProfiler_Enable_Params request{.structSize = CUpti_RangeProfiler_Enable_Params_STRUCT_SIZE,
                                            .ctx = context};
  WARPBOUND_CUPTI(cuptiRangeProfilerEnable, &request);
  profiler_ = request.pRangeProfilerObject;
}

RangeProfiler::~RangeProfiler() {
  CUpti_RangeProfiler_Disable_Params request{.structSize = CUpti_RangeProfiler_Disable_Params_STRUCT_SIZE,
                                             .pRangeProfilerObject = profiler_};
  WARPBOUND_CUPTI_RESULT(cuptiRangeProfilerDisable, &request);
}

void RangeProfiler::configure(const MetricSet& metrics, Ranges ranges, std::size_t most_ranges) {
  metrics_ = &metrics;
  std::vector<const char*> names = metrics.names();
  CUpti_RangeProfiler_GetCounterDataSize_Params size{
      .structSize = CUpti_RangeProfiler_GetCounterDataSize_Params_STRUCT_SIZE,
      .pRangeProfilerObject = profiler_,
      .pMetricNames = names.data(),
      .numMetrics = names.size(),
      .maxNumOfRanges = most_ranges,
      .maxNumRangeTreeNodes = static_cast<std::uint32_t>(most_ranges)};
  WARPBOUND_CUPTI(cuptiRangeProfilerGetCounterDataSize, &size);
  data_.assign(size.counterDataSize, 0);
  CUpti_RangeProfiler_CounterDataImage_Initialize_Params initialize{
      .structSize = CUpti_RangeProfiler_CounterDataImage_Initialize_Params_STRUCT_SIZE,
      .pRangeProfilerObject = profiler_,
      .counterDataSize = data_.size(),
      .pCounterData = data_.data()};
  WARPBOUND_CUPTI(cuptiRangeProfilerCounterDataImageInitialize, &initialize);
  blank_data_ = data_;

  CUpti_RangeProfiler_SetConfig_Params configuration{
      .structSize = CUpti_RangeProfiler_SetConfig_Params_STRUCT_SIZE,
      .pRangeProfilerObject = profiler_,
      .configSize = metrics.configuration().size(),
      .pConfig = metrics.configuration().data(),
      .counterDataImageSize = data_.size(),
      .pCounterDataImage = data_.data(),
      .range = ranges == Ranges::marked ? CUPTI_UserRange : CUPTI_AutoRange,
      .replayMode = ranges == Ranges::each_kernel_replayed ? CUPTI_KernelReplay : CUPTI_UserReplay,
      .maxRangesPerPass = most_ranges,
      .numNestingLevels = 1,
      .minNestingLevel = 1,
      .passIndex = 0,
      .targetNestingLevel = 1};
  WARPBOUND_CUPTI(cuptiRangeProfilerSetConfig, &configuration);
}

void RangeProfiler::start() {
  CUpti_RangeProfiler_Start_Params request{.structSize = CUpti_RangeProfiler_Start_Params_STRUCT_SIZE,
                                           .pRangeProfilerObject = profiler_};
  WARPBOUND_CUPTI(cuptiRangeProfilerStart, &request);
}

void RangeProfiler::push(const std::string& name) {
  CUpti_RangeProfiler_PushRange_Params request{.structSize = CUpti_RangeProfiler_PushRange_Params_STRUCT_SIZE,
                                               .pRangeProfilerObject = profiler_,
                                               .pRangeName = name.c_str()};
  WARPBOUND_CUPTI(cuptiRangeProfilerPushRange, &request);
}

void RangeProfiler::pop() {
  CUpti_RangeProfiler_PopRange_Params request{.structSize = CUpti_RangeProfiler_PopRange_Params_STRUCT_SIZE,
                                              .pRangeProfilerObject = profiler_};
  WARPBOUND_CUPTI(cuptiRangeProfilerPopRange, &request);
}

bool RangeProfiler::stop() {
  CUpti_RangeProfiler_Stop_Params request{.structSize = CUpti_RangeProfiler_Stop_Params_STRUCT_SIZE,
                                          .pRangeProfilerObject = profiler_};
  WARPBOUND_CUPTI(cuptiRangeProfilerStop, &request);
  return request.isAllPassSubmitted != 0;
}

std::vector<Readings> RangeProfiler::results() {
  CUpti_RangeProfiler_DecodeData_Params decode{.structSize = CUpti_RangeProfiler_DecodeData_Params_STRUCT_SIZE,
                                               .pRangeProfilerObject = profiler_};
  WARPBOUND_CUPTI(cuptiRangeProfilerDecodeData, &decode);
  CUpti_RangeProfiler_GetCounterDataInfo_Params info{
      .structSize = CUpti_RangeProfiler_GetCounterDataInfo_Params_STRUCT_SIZE,
      .pCounterDataImage = data_.data(),
      .counterDataImageSize = data_.size()};
  WARPBOUND_CUPTI(cuptiRangeProfilerGetCounterDataInfo, &info);
  std::vector<Readings> ranges(info.numTotalRanges);
  for (std::size_t range = 0; range < ranges.size(); ++range) ranges[range] = metrics_->evaluate(data_, range);
  return ranges;
}

void RangeProfiler::clear() { std::copy(blank_data_.begin(), blank_data_.end(), data_.begin()); }

}  // namespace warpbound
