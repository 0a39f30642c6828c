#include "analyzer/inject/callbacks.hpp"

#include <nvtx3/nvToolsExt.h>

#include "analyzer/cupti/cupti.hpp"
#include "models/strings.hpp"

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
thread_local bool is_inside = false;
thread_local ContextCounter* counting_on_this_thread = nullptr;
thread_local std::uint64_t range_stack = 0;  // a bit for each open NVTX range: whether it is the one asked for

CUfunction function_of(CUpti_CallbackId id, const CUpti_CallbackData& call) {
  return is_in(kConfiguredLaunches, id) ? static_cast<const cuLaunchKernelEx_params*>(call.functionParams)->f
                                        : static_cast<const cuLaunchKernel_params*>(call.functionParams)->f;
}

std::pair<LaunchRecord, CUstream> launch_of(CUpti_CallbackId id, const CUpti_CallbackData& call) {
  const auto from = [&](const auto& shape) {
    return std::pair{LaunchRecord{.name = call.symbolName,
                                  .grid = {shape.gridDimX, shape.gridDimY, shape.gridDimZ},
                                  .block = {shape.blockDimX, shape.blockDimY, shape.blockDimZ},
                                  .dynamic_shared_bytes = shape.sharedMemBytes},
                     shape.hStream == nullptr && is_in(kPerThreadLaunches, id) ? CU_STREAM_PER_THREAD : shape.hStream};
  };
  if (is_in(kConfiguredLaunches, id))
    return from(*static_cast<const cuLaunchKernelEx_params*>(call.functionParams)->config);
  return from(*static_cast<const cuLaunchKernel_params*>(call.functionParams));  // The cooperative call's begin alike.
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

}  // namespace

Callbacks::Callbacks(const ProfileSettings& settings, Ledger& ledger)
    : settings_(settings), ledger_(ledger), counting_(settings.counters) {
  WARPBOUND_CUPTI(cuptiSubscribe, &subscriber_, on_call, this);
  const auto enable = [&](CUpti_CallbackDomain domain, std::initializer_list<Ids> lists) {
    for (const Ids& ids : lists) {
      for (const CUpti_CallbackId id : ids) WARPBOUND_CUPTI(cuptiEnableCallback, 1, subscriber_, domain, id);
    }
  };
  enable(CUPTI_CB_DOMAIN_DRIVER_API,
         {kPlainLaunches, kConfiguredLaunches, kGraphLaunches, kCaptureStarts, kCaptureEnds});
  enable(CUPTI_CB_DOMAIN_RESOURCE, {{CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING}});
  if (!settings.nvtx_range) return;
  enable(CUPTI_CB_DOMAIN_NVTX, {kRangeStarts, kRangeEnds});
  setenv("NVTX_INJECTION64_PATH", cupti().path().c_str(), 1);  // Only now is it known which CUPTI the process uses.
}

void Callbacks::on_call(void* self, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  if (std::exchange(is_inside, true)) return;
  auto& callbacks = *static_cast<Callbacks*>(self);
  try {
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API)
      callbacks.on_driver_call(id, *static_cast<const CUpti_CallbackData*>(data));
    if (domain == CUPTI_CB_DOMAIN_NVTX) callbacks.on_nvtx_call(id, *static_cast<const CUpti_NvtxData*>(data));
    if (domain == CUPTI_CB_DOMAIN_RESOURCE)
      callbacks.close_passes(static_cast<const CUpti_ResourceData*>(data)->context);
  } catch (const std::exception& error) {
    if (callbacks.counting_.exchange(false))
      callbacks.ledger_.add_note(concat("Counting stopped: ", error.what(), "."));
  }
  is_inside = false;
}

void Callbacks::on_nvtx_call(CUpti_CallbackId id, const CUpti_NvtxData& call) {
  if (is_in(kRangeEnds, id)) {
    open_ranges_ -= static_cast<int>(range_stack & 1);
    range_stack >>= 1;
    return;
  }
  const char* name = range_name(id, call.functionParams);
  const int is_wanted = name != nullptr && settings_.nvtx_range == name ? 1 : 0;
  range_stack = range_stack << 1 | is_wanted;
  open_ranges_ += is_wanted;  // For all threads: frameworks launch a range's backward pass from another one.
}

void Callbacks::on_driver_call(CUpti_CallbackId id, const CUpti_CallbackData& call) {
  const bool enters = call.callbackSite == CUPTI_API_ENTER;
  if (is_in(kCaptureStarts, id) || is_in(kCaptureEnds, id)) {
    // Waiting for the GPU during a capture would break it.
    const std::lock_guard lock(mutex_);
    const bool failed = !enters && *static_cast<const CUresult*>(call.functionReturnValue) != CUDA_SUCCESS;
    if (is_in(kCaptureStarts, id)) captures_ += enters ? 1 : failed ? -1 : 0;
    if (is_in(kCaptureEnds, id) && !enters && captures_ > 0) --captures_;
    return;
  }
  if (!enters && counting_on_this_thread != nullptr) {
    const std::lock_guard lock(mutex_, std::adopt_lock);
    std::exchange(counting_on_this_thread, nullptr)->after_launch();
    return;
  }
  if (captures_ > 0) return;
  if (enters) ++launches_;
  const bool in_window = launches_ > settings_.skip && (!settings_.nvtx_range || open_ranges_ > 0);
  if (enters && (settings_.skip > 0 || settings_.nvtx_range)) ledger_.set_window(in_window, call.correlationId);
  if (counting_ && call.symbolName != nullptr && call.context != nullptr && !is_in(kGraphLaunches, id))
    on_launch(id, call, in_window);
}

void Callbacks::on_launch(CUpti_CallbackId id, const CUpti_CallbackData& call, bool in_window) {
  auto [launch, stream] = launch_of(id, call);
  std::unique_lock lock(mutex_);
  if (!counting_ || captures_ > 0) return;
  const auto [collective, is_new] = collectives_.try_emplace(std::hash<std::string_view>()(launch.name));
  if (is_new) collective->second = is_collective(launch.name);
  const bool enters = call.callbackSite == CUPTI_API_ENTER;
  const bool is_candidate = enters && !collective->second && in_window && ledger_.accepts_kernel(launch.name);
  if (!is_candidate && (enters || !collective->second)) return;

  ContextCounter& counter = counters_.try_emplace(call.context, call.context, settings_, ledger_).first->second;
  launch.gpu = counter.gpu();
  if (collective->second) {
    counter.note_collective(stream);
  } else if (counter.before_launch(launch, function_of(id, call), call.correlationId)) {
    counting_on_this_thread = &counter;
    lock.release();
  }
}

void Callbacks::close_passes(CUcontext only) {
  const std::lock_guard lock(mutex_);
  for (auto entry = counters_.begin(); entry != counters_.end();) {
    if (only != nullptr && entry->first != only) {
      ++entry;
      continue;
    }
    CUcontext context = entry->first;
    auto node = counters_.extract(entry++);
    WARPBOUND_CUDA(cuCtxPushCurrent, context);
    const Owner<CUcontext*> current(&context, WARPBOUND_LOADED(driver(), cuCtxPopCurrent));
    node.mapped().close();
  }
}

void Callbacks::unsubscribe() { WARPBOUND_CUPTI_RESULT(cuptiUnsubscribe, subscriber_); }

void Callbacks::finish() {
  is_inside = true;
  try {
    if (counting_.exchange(false) && captures_ == 0) close_passes(nullptr);
  } catch (const std::exception& error) {
    ledger_.add_note(concat("The last counters were lost: ", error.what(), "."));
  }
  is_inside = false;
}

}  // namespace warpbound
