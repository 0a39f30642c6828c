#include "analyzer/gpu/cupti/pc_sampler.hpp"

#include <cupti_pcsampling.h>

#include <algorithm>
#include <array>

#include <map>
#include <memory>

#include "analyzer/gpu/cupti/cupti.hpp"
#include "analyzer/inputs/metrics/metric_table.hpp"

namespace warpbound {
namespace {

constexpr std::size_t kAddressesPerBuffer = 4096;

using Address = std::tuple<std::uint64_t, std::string, std::uint64_t>;  // cubin, function and offset
using Samples = std::map<std::string, double>;                          // by reason

// The reasons by CUPTI's index, under our names where we have one.
std::map<std::uint32_t, std::string> stall_reasons(CUcontext context) {
  std::size_t count = 0;
  CUpti_PCSamplingGetNumStallReasonsParams how_many{
      .size = CUpti_PCSamplingGetNumStallReasonsParamsSize, .ctx = context, .numStallReasons = &count};
  WARPBOUND_CUPTI(cuptiPCSamplingGetNumStallReasons, &how_many);
  std::vector<std::uint32_t> indices(count);
  std::vector<std::array<char, CUPTI_STALL_REASON_STRING_SIZE>> texts(count);
  std::vector<char*> pointers(count);
  std::transform(texts.begin(), texts.end(), pointers.begin(), [](auto& text) { return text.data(); });
  CUpti_PCSamplingGetStallReasonsParams request{.size = CUpti_PCSamplingGetStallReasonsParamsSize,
                                                .ctx = context,
                                                .numStallReasons = count,
                                                .stallReasonIndex = indices.data(),
                                                .stallReasons = pointers.data()};
  WARPBOUND_CUPTI(cuptiPCSamplingGetStallReasons, &request);

  constexpr std::string_view prefix = "smsp__pcsamp_warps_issue_stalled_";
  std::map<std::uint32_t, std::string> reasons;
  for (std::size_t index = 0; index < count; ++index) {
    const std::string_view text = pointers[index];
    if (!text.starts_with(prefix) || text.ends_with("_not_issued")) continue;  // Those repeat a part of the others.
    std::string& reason = reasons[indices[index]] = text.substr(prefix.size());
    for (const Counter stall : all_of<Counter>()) {
      if (is_stall(stall) && text.substr(prefix.size()) == vendor_stall_name(stall)) reason = stall_name(stall);
    }
  }
  return reasons;
}

}  // namespace

struct SampleBuffer {
  explicit SampleBuffer(std::size_t reasons) : addresses(kAddressesPerBuffer), stalls(kAddressesPerBuffer * reasons) {
    for (std::size_t index = 0; index < addresses.size(); ++index) {
      addresses[index] = {.size = sizeof(CUpti_PCSamplingPCData), .stallReason = &stalls[index * reasons]};
    }
    data = {.size = sizeof data, .collectNumPcs = addresses.size(), .pPcData = addresses.data()};
  }

  void add_to(std::map<Address, Samples>& samples, const std::map<std::uint32_t, std::string>& reasons) const {
    for (std::size_t index = 0; index < std::min(data.totalNumPcs, addresses.size()); ++index) {
      const CUpti_PCSamplingPCData& address = addresses[index];
      for (std::size_t stall = 0; stall < address.stallReasonCount && address.functionName != nullptr; ++stall) {
        const auto reason = reasons.find(address.stallReason[stall].pcSamplingStallReasonIndex);
        if (reason != reasons.end() && address.stallReason[stall].samples > 0)
          samples[{address.cubinCrc, address.functionName, address.pcOffset}][reason->second] +=
              address.stallReason[stall].samples;
      }
    }
  }

  std::vector<CUpti_PCSamplingPCData> addresses;
  std::vector<CUpti_PCSamplingStallReason> stalls;
  CUpti_PCSamplingData data{};
};

namespace {

void configure(CUcontext context, std::uint32_t period_power, const std::map<std::uint32_t, std::string>& reasons,
               SampleBuffer& buffer) {
  std::vector<std::uint32_t> indices;
  indices.reserve(reasons.size());
  for (const auto& reason : reasons) indices.push_back(reason.first);
  std::array<CUpti_PCSamplingConfigurationInfo, 5> settings{
      {{CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_PERIOD},
       {CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_STALL_REASON},
       {CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_COLLECTION_MODE},
       {CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_ENABLE_START_STOP_CONTROL},
       {CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_DATA_BUFFER}}};
  settings[0].attributeData.samplingPeriodData.samplingPeriod = period_power;
  settings[1].attributeData.stallReasonData = {indices.size(), indices.data()};
  settings[2].attributeData.collectionModeData.collectionMode = CUPTI_PC_SAMPLING_COLLECTION_MODE_CONTINUOUS;
  settings[3].attributeData.enableStartStopControlData.enableStartStopControl = 1;
  settings[4].attributeData.samplingDataBufferData.samplingDataBuffer = &buffer.data;
  CUpti_PCSamplingConfigurationInfoParams request{.size = CUpti_PCSamplingConfigurationInfoParamsSize,
                                                  .ctx = context,
                                                  .numAttributes = settings.size(),
                                                  .pPCSamplingConfigurationInfo = settings.data()};
  WARPBOUND_CUPTI(cuptiPCSamplingSetConfigurationAttribute, &request);
}

void disable_sampling(CUcontext context) {
  CUpti_PCSamplingDisableParams request{.size = CUpti_PCSamplingDisableParamsSize, .ctx = context};
  WARPBOUND_CUPTI_RESULT(cuptiPCSamplingDisable, &request);
}

CUcontext enable_sampling(CUcontext context) {
  CUpti_PCSamplingEnableParams request{.size = CUpti_PCSamplingEnableParamsSize, .ctx = context};
  WARPBOUND_CUPTI(cuptiPCSamplingEnable, &request);
  return context;
}

}  // namespace

PcSampler::PcSampler(CUcontext context, std::uint32_t period_power)
    : enabled_(enable_sampling(context), disable_sampling) {
  reasons_ = stall_reasons(context);
  own_buffer_ = std::make_unique<SampleBuffer>(reasons_.size());
  configure(context, period_power, reasons_, *own_buffer_);
}

PcSampler::~PcSampler() = default;

void PcSampler::start() {
  CUpti_PCSamplingStartParams request{.size = CUpti_PCSamplingStartParamsSize, .ctx = enabled_.get()};
  WARPBOUND_CUPTI(cuptiPCSamplingStart, &request);
}

StallsByCubin PcSampler::stop() {
  CUpti_PCSamplingStopParams stop{.size = CUpti_PCSamplingStopParamsSize, .ctx = enabled_.get()};
  WARPBOUND_CUPTI(cuptiPCSamplingStop, &stop);
  std::map<Address, Samples> samples;

  for (bool more = true; more;) {
    SampleBuffer buffer(reasons_.size());
    CUpti_PCSamplingGetDataParams get{
        .size = CUpti_PCSamplingGetDataParamsSize, .ctx = enabled_.get(), .pcSamplingData = &buffer.data};
    WARPBOUND_CUPTI(cuptiPCSamplingGetData, &get);
    buffer.add_to(samples, reasons_);

    more = buffer.data.totalNumPcs > 0;
  }
  enabled_.reset();
  own_buffer_->add_to(samples, reasons_);  // Disabling flushes what is left into this one.

  StallsByCubin stalls;
  for (auto& [address, by_reason] : samples) {
    const auto& [cubin, function, offset] = address;
    stalls[cubin].push_back({function, offset, std::move(by_reason)});
  }
  return stalls;
}

std::uint64_t cubin_checksum(std::string_view cubin) {
  CUpti_GetCubinCrcParams request{
      .size = CUpti_GetCubinCrcParamsSize, .cubinSize = cubin.size(), .cubin = cubin.data()};
  WARPBOUND_CUPTI(cuptiGetCubinCrc, &request);
  return request.cubinCrc;
}

}  // namespace warpbound
