#include "analyzer/gpu/cupti/pm_sampler.hpp"

#include <cupti_pmsampling.h>
#include <cstdlib>

#include "analyzer/gpu/cupti/cupti.hpp"
#include "models/base/arithmetic.hpp"

namespace warpbound {
namespace {

// Longer intervals smear short kernels into their neighbours, and shorter ones only cost more to read.
constexpr std::int64_t kIntervalNs = 8000;
constexpr std::int64_t kIntervalCycles = 20'000;  // the least on chips without a timer
constexpr std::size_t kHardwareBytesPerSample = 24'000;

// A window runs on a little after the call that stops it has begun.
std::size_t most_samples(std::int64_t sampled_ns) {
  constexpr std::int64_t spare = 100;
  return static_cast<std::size_t>(sampled_ns * 11 / 10 / kIntervalNs + spare);
}

CUpti_PmSampling_Object* enable_on(int device) {
  CUpti_PmSampling_Enable_Params request{.structSize = CUpti_PmSampling_Enable_Params_STRUCT_SIZE,
                                         .deviceIndex = static_cast<std::size_t>(device)};
  WARPBOUND_CUPTI(cuptiPmSamplingEnable, &request);
  return request.pPmSamplingObject;
}

void disable(CUpti_PmSampling_Object* sampler) {
  CUpti_PmSampling_Disable_Params request{.structSize = CUpti_PmSampling_Disable_Params_STRUCT_SIZE,
                                          .pPmSamplingObject = sampler};
  WARPBOUND_CUPTI_RESULT(cuptiPmSamplingDisable, &request);
}

}  // namespace

PmSampler::PmSampler(int device, const SampleSet& metrics, bool is_timed, std::int64_t room_ns)
    : metrics_(metrics), sampler_(enable_on(device), disable), room_ns_(room_ns), image_(nullptr, std::free) {
  // The size leaves out the fields of later headers, which an earlier CUPTI of the same major version refuses.
  CUpti_PmSampling_SetConfig_Params request{
      .structSize = CUPTI_PROFILER_STRUCT_SIZE(CUpti_PmSampling_SetConfig_Params, triggerMode),
      .pPmSamplingObject = sampler_.get(),
      .configSize = metrics.configuration().size(),
      .pConfig = metrics.configuration().data(),
      .hardwareBufferSize = most_samples(room_ns) * kHardwareBytesPerSample / kMiB * kMiB,
      .samplingInterval = static_cast<std::uint64_t>(is_timed ? kIntervalNs : kIntervalCycles),
      .triggerMode = is_timed ? CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_TIME_INTERVAL
                              : CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_SYSCLK_INTERVAL};
  WARPBOUND_CUPTI(cuptiPmSamplingSetConfig, &request);
  image_.reset(static_cast<std::uint8_t*>(std::malloc(image_bytes(room_ns))));
  if (!image_) throw MachineError("there is too little memory for the samples");
}

std::size_t PmSampler::image_bytes(std::int64_t sampled_ns) const {
  std::vector<const char*> names = metrics_.names();
  CUpti_PmSampling_GetCounterDataSize_Params request{
      .structSize = CUpti_PmSampling_GetCounterDataSize_Params_STRUCT_SIZE,
      .pPmSamplingObject = sampler_.get(),
      .pMetricNames = names.data(),
      .numMetrics = names.size(),
      .maxSamples = static_cast<std::uint32_t>(most_samples(std::min(sampled_ns, room_ns_)))};
  WARPBOUND_CUPTI(cuptiPmSamplingGetCounterDataSize, &request);
  return request.counterDataSize;
}

void PmSampler::start() {
  CUpti_PmSampling_Start_Params request{.structSize = CUpti_PmSampling_Start_Params_STRUCT_SIZE,
                                        .pPmSamplingObject = sampler_.get()};
  WARPBOUND_CUPTI(cuptiPmSamplingStart, &request);
}

void PmSampler::stop() {
  CUpti_PmSampling_Stop_Params request{.structSize = CUpti_PmSampling_Stop_Params_STRUCT_SIZE,
                                       .pPmSamplingObject = sampler_.get()};
  WARPBOUND_CUPTI(cuptiPmSamplingStop, &request);
}

std::vector<Sample> PmSampler::read(std::int64_t sampled_ns) {
  const std::span image(image_.get(), image_bytes(sampled_ns));
  CUpti_PmSampling_CounterDataImage_Initialize_Params clear{
      .structSize = CUpti_PmSampling_CounterDataImage_Initialize_Params_STRUCT_SIZE,
      .pPmSamplingObject = sampler_.get(),
      .counterDataSize = image.size(),
      .pCounterData = image.data()};
  WARPBOUND_CUPTI(cuptiPmSamplingCounterDataImageInitialize, &clear);
  CUpti_PmSampling_DecodeData_Params decode{.structSize = CUpti_PmSampling_DecodeData_Params_STRUCT_SIZE,
                                            .pPmSamplingObject = sampler_.get(),
                                            .pCounterDataImage = image.data(),
                                            .counterDataImageSize = image.size()};
  const bool is_decoded = WARPBOUND_CUPTI_RESULT(cuptiPmSamplingDecodeData, &decode) == CUPTI_SUCCESS;
  has_lost_samples_ = !is_decoded || decode.overflow != 0 ||
                      decode.decodeStopReason == CUPTI_PM_SAMPLING_DECODE_STOP_REASON_COUNTER_DATA_FULL;
  if (!is_decoded || decode.overflow != 0) return {};

  CUpti_PmSampling_GetCounterDataInfo_Params held{.structSize = CUpti_PmSampling_GetCounterDataInfo_Params_STRUCT_SIZE,
                                                  .pCounterDataImage = image.data(),
                                                  .counterDataImageSize = image.size()};
  WARPBOUND_CUPTI(cuptiPmSamplingGetCounterDataInfo, &held);
  std::vector<Sample> samples;
  for (std::size_t index = 0; index < held.numCompletedSamples; ++index) {
    CUpti_PmSampling_CounterData_GetSampleInfo_Params times{
        .structSize = CUpti_PmSampling_CounterData_GetSampleInfo_Params_STRUCT_SIZE,
        .pPmSamplingObject = sampler_.get(),
        .pCounterDataImage = image.data(),
        .counterDataImageSize = image.size(),
        .sampleIndex = index};
    WARPBOUND_CUPTI(cuptiPmSamplingCounterDataGetSampleInfo, &times);
    samples.push_back({static_cast<std::int64_t>(times.startTimestamp), static_cast<std::int64_t>(times.endTimestamp),
                       metrics_.evaluate(image, index)});
  }
  return regular_samples(std::move(samples));
}

}  // namespace warpbound
