#include "analyzer/profiler/inject/callbacks.hpp"

#include <algorithm>
#include <set>
#include <span>

#include "analyzer/gpu/cupti/cupti.hpp"
#include "analyzer/gpu/cupti/pc_sampler.hpp"
#include "analyzer/gpu/driver/driver.hpp"
#include "analyzer/profiler/inject/launch_callbacks.hpp"
#include "analyzer/profiler/inject/recording.hpp"
#include "analyzer/profiler/instruments/early_exit.hpp"
#include "analyzer/profiler/instruments/own_calls.hpp"
#include "models/base/strings.hpp"
#include "support/files.hpp"

namespace warpbound {
namespace {

#define DRIVER_CALL(name) CUPTI_DRIVER_TRACE_CBID_##name
#define BOTH_STREAM_MODES(name) DRIVER_CALL(name), DRIVER_CALL(name##_ptsz)

using Ids = std::initializer_list<CUpti_CallbackId>;

const Ids kPlainLaunches{BOTH_STREAM_MODES(cuLaunchKernel)};
const Ids kCooperativeLaunches{BOTH_STREAM_MODES(cuLaunchCooperativeKernel)};
const Ids kConfiguredLaunches{BOTH_STREAM_MODES(cuLaunchKernelEx)};
const Ids kPerThreadLaunches{DRIVER_CALL(cuLaunchKernel_ptsz), DRIVER_CALL(cuLaunchCooperativeKernel_ptsz),
                             DRIVER_CALL(cuLaunchKernelEx_ptsz)};
const Ids kGraphLaunches{BOTH_STREAM_MODES(cuGraphLaunch)};
const Ids kCaptureStarts{BOTH_STREAM_MODES(cuStreamBeginCapture), BOTH_STREAM_MODES(cuStreamBeginCapture_v2),
                         BOTH_STREAM_MODES(cuStreamBeginCaptureToGraph)};
const Ids kCaptureEnds{BOTH_STREAM_MODES(cuStreamEndCapture)};
// These calls share memory with another GPU or process.
const Ids kSharings{DRIVER_CALL(cuCtxEnablePeerAccess),
                    DRIVER_CALL(cuIpcGetMemHandle),
                    DRIVER_CALL(cuIpcOpenMemHandle),
                    DRIVER_CALL(cuIpcOpenMemHandle_v2),
                    DRIVER_CALL(cuMemExportToShareableHandle),
                    DRIVER_CALL(cuMemImportFromShareableHandle),
                    DRIVER_CALL(cuMemPoolExportPointer),
                    DRIVER_CALL(cuMemPoolImportPointer),
                    DRIVER_CALL(cuMemPoolSetAccess),
                    DRIVER_CALL(cuMulticastAddDevice),
                    DRIVER_CALL(cuMemSetAccess)};

bool is_in(const Ids& ids, CUpti_CallbackId id) { return std::find(ids.begin(), ids.end(), id) != ids.end(); }

CUpti_SubscriberHandle subscription = nullptr;
std::mutex modules_mutex;
std::set<std::uint32_t> seen_modules;

// A capture that was broken ends too. Only a call on a stream that began none ends nothing.
bool has_ended_a_capture(const CUpti_CallbackData& call) {
  const CUresult result = *static_cast<const CUresult*>(call.functionReturnValue);
  return result != CUDA_ERROR_ILLEGAL_STATE && result != CUDA_ERROR_STREAM_CAPTURE_UNMATCHED;
}

// Allocators map memory for its own GPU with the same call that maps it for others.
bool is_for_this_gpu_alone(const cuMemSetAccess_params& mapping) {
  CUdevice gpu = 0;
  WARPBOUND_CUDA_RESULT(cuCtxGetDevice, &gpu);
  return std::ranges::all_of(std::span(mapping.desc, mapping.count), [&](const CUmemAccessDesc& access) {
    return access.location.type != CU_MEM_LOCATION_TYPE_DEVICE || access.location.id == gpu;
  });
}

void on_driver_call(Recorder& recorder, CUpti_CallbackId id, const CUpti_CallbackData& call) {
  const bool enters = call.callbackSite == CUPTI_API_ENTER;
  const bool failed = !enters && *static_cast<const CUresult*>(call.functionReturnValue) != CUDA_SUCCESS;
  if (is_in(kCaptureStarts, id)) {
    if (enters) recorder.capture_began();
    if (failed) recorder.capture_ended();
  } else if (is_in(kCaptureEnds, id)) {
    if (!enters && has_ended_a_capture(call)) recorder.capture_ended();
  } else if (is_in(kSharings, id)) {
    if (enters || failed) return;
    if (id != DRIVER_CALL(cuMemSetAccess) ||
        !is_for_this_gpu_alone(*static_cast<const cuMemSetAccess_params*>(call.functionParams)))
      recorder.collector().saw_peer();
  } else if (is_in(kGraphLaunches, id)) {
    if (enters)
      recorder.before_graph(call.correlationId, call.context,
                            static_cast<const cuGraphLaunch_params*>(call.functionParams)->hGraph);
    if (!enters) recorder.after_graph(call.correlationId, call.context, failed);
  } else {
    const LaunchKind kind = is_in(kPlainLaunches, id)         ? LaunchKind::plain
                            : is_in(kCooperativeLaunches, id) ? LaunchKind::cooperative
                                                              : LaunchKind::configured;
    on_launch(recorder, kind, is_in(kPerThreadLaunches, id), call);
  }
}

// Saves a cubin that has source lines if those are wanted, and otherwise one that was built with -G. Its bytes last
// only as long as the callback. Code that was loaded before the recording is reported at each of its launches.
void keep_cubin(const CUpti_ModuleResourceData& module, const ProfileSettings& settings) {
  const std::lock_guard lock(modules_mutex);
  if (module.pCubin == nullptr || !seen_modules.insert(module.moduleId).second) return;
  const std::string_view cubin(module.pCubin, module.cubinSize);
  if (contains(cubin, settings.lines ? ".debug_line" : ".nv_debug_info_reg_type"))
    write_file(std::filesystem::path(settings.code_folder) / cubin_file_name(cubin_checksum(cubin)), cubin);
}

void on_call(void* /*unused*/, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  // Our own calls are ignored, except that one of them may be what loads the program's code.
  if (OwnCalls::are_being_made() && id != CUPTI_CBID_RESOURCE_MODULE_LOADED) return;
  const std::shared_ptr<Recording> recording = Recording::current();
  if (!recording) return;
  const OwnCalls own;
  watch_main_thread();
  Recorder& recorder = recording->recorder();
  try {
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API) {
      on_driver_call(recorder, id, *static_cast<const CUpti_CallbackData*>(data));
    } else if (const auto& resource = *static_cast<const CUpti_ResourceData*>(data);
               id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) {
      recorder.context_ending(resource.context);
    } else {
      keep_cubin(*static_cast<const CUpti_ModuleResourceData*>(resource.resourceDescriptor), recording->settings());
    }
  } catch (const std::exception& error) {
    recorder.collector().add_note(concat("A call of the program was not followed: ", error.what(), "."));
  }
}

}  // namespace

bool is_subscription_free() {
  CUpti_SubscriberHandle trial = nullptr;
  if (WARPBOUND_CUPTI_RESULT(cuptiSubscribe, &trial, on_call, nullptr) != CUPTI_SUCCESS) return false;
  WARPBOUND_CUPTI(cuptiUnsubscribe, trial);
  return true;
}

void subscribe() { WARPBOUND_CUPTI(cuptiSubscribe, &subscription, on_call, nullptr); }

void watch_calls(const ProfileSettings& settings) {
  const auto enable = [&](CUpti_CallbackDomain domain, std::initializer_list<Ids> lists) {
    for (const Ids& ids : lists) {
      for (const CUpti_CallbackId id : ids) WARPBOUND_CUPTI(cuptiEnableCallback, 1, subscription, domain, id);
    }
  };
  enable(CUPTI_CB_DOMAIN_DRIVER_API, {kPlainLaunches, kCooperativeLaunches, kConfiguredLaunches, kGraphLaunches,
                                      kCaptureStarts, kCaptureEnds, kSharings});
  enable(CUPTI_CB_DOMAIN_RESOURCE, {{CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, CUPTI_CBID_RESOURCE_MODULE_LOADED}});
  if (settings.extent != Extent::program) enable(CUPTI_CB_DOMAIN_RESOURCE, {{CUPTI_CBID_RESOURCE_MODULE_PROFILED}});
}

void stop_watching_calls() {
  if (subscription != nullptr) WARPBOUND_CUPTI_RESULT(cuptiUnsubscribe, std::exchange(subscription, nullptr));
  const std::lock_guard lock(modules_mutex);
  seen_modules.clear();
}

}  // namespace warpbound
