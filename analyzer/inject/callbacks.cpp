#include "analyzer/inject/callbacks.hpp"

#include <nvtx3/nvToolsExt.h>

#include "analyzer/cupti/cupti.hpp"

#define DRIVER_CALL(name) CUPTI_DRIVER_TRACE_CBID_##name
#define BOTH_STREAM_MODES(name) DRIVER_CALL(name), DRIVER_CALL(name##_ptsz)

namespace warpbound {
namespace {

using Ids = std::initializer_list<CUpti_CallbackId>;

const Ids kPlainLaunches{BOTH_STREAM_MODES(cuLaunchKernel), BOTH_STREAM_MODES(cuLaunchCooperativeKernel)};
const Ids kConfiguredLaunches{BOTH_STREAM_MODES(cuLaunchKernelEx)};
const Ids kPerThreadLaunches{DRIVER_CALL(cuLaunchKernel_ptsz), DRIVER_CALL(cuLaunchCooperativeKernel_ptsz),
                             DRIVER_CALL(cuLaunchKernelEx_ptsz)};
const Ids kGraphLaunches{BOTH_STREAM_MODES(cuGraphLaunch)};
const Ids kCaptureStarts{BOTH_STREAM_MODES(cuStreamBeginCapture), BOTH_STREAM_MODES(cuStreamBeginCapture_v2),
                         BOTH_STREAM_MODES(cuStreamBeginCaptureToGraph)};
const Ids kCaptureEnds{BOTH_STREAM_MODES(cuStreamEndCapture)};
const Ids kRangeStarts{CUPTI_CBID_NVTX_nvtxRangePushA, CUPTI_CBID_NVTX_nvtxRangePushW, CUPTI_CBID_NVTX_nvtxRangePushEx,
                       CUPTI_CBID_NVTX_nvtxDomainRangePushEx};
const Ids kRangeEnds{CUPTI_CBID_NVTX_nvtxRangePop, CUPTI_CBID_NVTX_nvtxDomainRangePop};

bool is_in(const Ids& ids, CUpti_CallbackId id) { return std::find(ids.begin(), ids.end(), id) != ids.end(); }

// CUPTI makes driver calls of its own from within ours.
thread_local bool calls_are_own = false;
CUpti_SubscriberHandle subscription = nullptr;

LaunchCall launch_of(CUpti_CallbackId id, const CUpti_CallbackData& call) {
  const auto from = [&](const auto& shape, CUfunction function) {
    return LaunchCall{
        .id = call.correlationId,
        .context = call.symbolName != nullptr ? call.context : nullptr,
        .stream = shape.hStream == nullptr && is_in(kPerThreadLaunches, id) ? CU_STREAM_PER_THREAD : shape.hStream,
        .function = function,
        .launch = {.name = call.symbolName != nullptr ? call.symbolName : "",
                   .grid = {shape.gridDimX, shape.gridDimY, shape.gridDimZ},
                   .block = {shape.blockDimX, shape.blockDimY, shape.blockDimZ},
                   .dynamic_shared_bytes = shape.sharedMemBytes}};
  };
  if (is_in(kConfiguredLaunches, id)) {
    const auto& configured = *static_cast<const cuLaunchKernelEx_params*>(call.functionParams);
    return from(*configured.config, configured.f);
  }
  const auto& plain =
      *static_cast<const cuLaunchKernel_params*>(call.functionParams);  // The cooperative call's begin alike.
  return from(plain, plain.f);
}

// The calls' parameters, in order: an optional domain, then the text or its attributes.
const char* range_name(CUpti_CallbackId id, const void* parameters) {
  const auto* words = static_cast<const void* const*>(parameters);
  if (id == CUPTI_CBID_NVTX_nvtxRangePushA) return static_cast<const char*>(words[0]);
  if (id == CUPTI_CBID_NVTX_nvtxRangePushW) return nullptr;
  const auto* attributes =
      static_cast<const nvtxEventAttributes_t*>(words[id == CUPTI_CBID_NVTX_nvtxDomainRangePushEx ? 1 : 0]);
  return attributes != nullptr && attributes->messageType == NVTX_MESSAGE_TYPE_ASCII ? attributes->message.ascii
                                                                                     : nullptr;
}

void on_driver_call(Recorder& recorder, CUpti_CallbackId id, const CUpti_CallbackData& call) {
  const bool enters = call.callbackSite == CUPTI_API_ENTER;
  if (is_in(kCaptureStarts, id)) {
    if (enters) recorder.capture_began();
    if (!enters && *static_cast<const CUresult*>(call.functionReturnValue) != CUDA_SUCCESS) recorder.capture_ended();
  } else if (is_in(kCaptureEnds, id)) {
    if (!enters) recorder.capture_ended();
  } else if (is_in(kGraphLaunches, id)) {
    if (enters) recorder.graph_launched(call.correlationId);
  } else if (enters) {
    recorder.before_launch(launch_of(id, call));
  } else {
    recorder.after_launch(launch_of(id, call));
  }
}

void on_call(void* listener, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  if (calls_are_own) return;
  const OwnCalls own;
  auto& recorder = *static_cast<Recorder*>(listener);
  if (domain == CUPTI_CB_DOMAIN_DRIVER_API) {
    on_driver_call(recorder, id, *static_cast<const CUpti_CallbackData*>(data));
  } else if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
    recorder.context_ending(static_cast<const CUpti_ResourceData*>(data)->context);
  } else if (is_in(kRangeEnds, id)) {
    recorder.range_closed();
  } else {
    recorder.range_opened(range_name(id, static_cast<const CUpti_NvtxData*>(data)->functionParams));
  }
}

}  // namespace

OwnCalls::OwnCalls() : were_own_(std::exchange(calls_are_own, true)) {}
OwnCalls::~OwnCalls() { calls_are_own = were_own_; }

void watch_calls(Recorder& recorder, bool with_nvtx) {
  WARPBOUND_CUPTI(cuptiSubscribe, &subscription, on_call, &recorder);
  const auto enable = [&](CUpti_CallbackDomain domain, std::initializer_list<Ids> lists) {
    for (const Ids& ids : lists) {
      for (const CUpti_CallbackId id : ids) WARPBOUND_CUPTI(cuptiEnableCallback, 1, subscription, domain, id);
    }
  };
  enable(CUPTI_CB_DOMAIN_DRIVER_API,
         {kPlainLaunches, kConfiguredLaunches, kGraphLaunches, kCaptureStarts, kCaptureEnds});
  enable(CUPTI_CB_DOMAIN_RESOURCE, {{CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING}});
  if (!with_nvtx) return;
  enable(CUPTI_CB_DOMAIN_NVTX, {kRangeStarts, kRangeEnds});
  setenv("NVTX_INJECTION64_PATH", cupti().path().c_str(), 1);  // Only now is it known which CUPTI the process uses.
}

void stop_watching_calls() {
  if (subscription != nullptr) WARPBOUND_CUPTI_RESULT(cuptiUnsubscribe, std::exchange(subscription, nullptr));
}

}  // namespace warpbound
