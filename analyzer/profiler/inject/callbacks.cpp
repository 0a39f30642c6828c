#include "analyzer/profiler/inject/callbacks.hpp"

#include <algorithm>
#include <set>
#include <span>

#include "analyzer/gpu/cupti/cupti.hpp"
#include "analyzer/gpu/cupti/pc_sampler.hpp"
#include "analyzer/gpu/driver/driver.hpp"
#include "analyzer/profiler/inject/capture_callbacks.hpp"
#include "analyzer/profiler/inject/host_calls.hpp"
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
// This is a plain pointer, because the library registers no destructors.
thread_local Capturer::Turn* graph_turn = nullptr;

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

void on_graph_launch(Recording& recording, CUpti_CallbackId id, const CUpti_CallbackData& call) {
  const auto& given = parameters_of<cuGraphLaunch_params>(call);
  GraphStepper* graphs = recording.graphs();
  if (call.callbackSite == CUPTI_API_EXIT) {
    const std::unique_ptr<Capturer::Turn> turn(std::exchange(graph_turn, nullptr));
    recording.recorder().after_graph(call.correlationId, call.context, has_failed(call));
    if (graphs != nullptr) graphs->after_launch(given.hGraph);
    return;
  }
  if (graphs != nullptr) {
    CUstream stream =
        given.hStream == nullptr && id == DRIVER_CALL(cuGraphLaunch_ptsz) ? CU_STREAM_PER_THREAD : given.hStream;
    graph_turn = new Capturer::Turn(graphs->before_launch(call.context, given.hGraph, stream));
  }
  recording.recorder().before_graph(call.correlationId, call.context, given.hGraph);
}

void on_driver_call(Recording& recording, CUpti_CallbackId id, const CUpti_CallbackData& call) {
  Recorder& recorder = recording.recorder();
  const bool enters = call.callbackSite == CUPTI_API_ENTER;
  const bool failed = has_failed(call);
  if (is_in(kCaptureStarts, id)) {
    if (enters) recorder.capture_began();
    if (failed) recorder.capture_ended();
  } else if (is_in(kCaptureEnds, id)) {
    CUgraph* graph = parameters_of<cuStreamEndCapture_params>(call).phGraph;
    if (!enters && has_ended_a_capture(call)) recorder.capture_ended(!failed && graph != nullptr ? *graph : nullptr);
  } else if (is_in(kSharings, id)) {
    if (enters || failed) return;
    if (id != DRIVER_CALL(cuMemSetAccess) ||
        !is_for_this_gpu_alone(*static_cast<const cuMemSetAccess_params*>(call.functionParams)))
      recorder.collector().saw_peer();
  } else if (is_in(kGraphLaunches, id)) {
    on_graph_launch(recording, id, call);
  } else {
    const bool is_for_captures =
        recording.capturer() != nullptr && on_call_for_captures(*recording.capturer(), *recording.graphs(), id, call);
    if (on_host_call(recorder, id, call) || is_for_captures) return;
    const LaunchKind kind = is_in(kPlainLaunches, id)         ? LaunchKind::plain
                            : is_in(kCooperativeLaunches, id) ? LaunchKind::cooperative
                                                              : LaunchKind::configured;
    on_launch(recorder, recording.capturer(), kind, is_in(kPerThreadLaunches, id), call);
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

void on_resource(Recording& recording, CUpti_CallbackId id, const CUpti_ResourceData& resource) {
  if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) return recording.recorder().context_ending(resource.context);
  if (id == CUPTI_CBID_RESOURCE_GRAPH_DESTROY_STARTING)
    return recording.graphs()->graph_ending(static_cast<const CUpti_GraphData*>(resource.resourceDescriptor)->graph);
  const auto& module = *static_cast<const CUpti_ModuleResourceData*>(resource.resourceDescriptor);
  keep_cubin(module, recording.settings());
  if (recording.capturer() != nullptr && module.pCubin != nullptr)
    recording.capturer()->note_module(module.moduleId, {module.pCubin, module.cubinSize});
}

void on_call(void* /*unused*/, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  // Our own calls are ignored, except that one of them may load the program's code, or launch a part of its graph.
  const bool is_own = OwnCalls::are_being_made(), is_resource = domain == CUPTI_CB_DOMAIN_RESOURCE;
  if (is_own && (is_resource ? id != CUPTI_CBID_RESOURCE_MODULE_LOADED : id != DRIVER_CALL(cuGraphLaunch))) return;
  const std::uint64_t began_ns = wall_clock_ns();
  const std::shared_ptr<Recording> recording = Recording::current();
  if (!recording) return;
  const OwnCalls own;
  watch_main_thread();
  Recorder& recorder = recording->recorder();
  try {
    if (is_resource) return on_resource(*recording, id, *static_cast<const CUpti_ResourceData*>(data));
    const auto& call = *static_cast<const CUpti_CallbackData*>(data);
    if (!is_own) {
      on_driver_call(*recording, id, call);
      recorder.add_callback(static_cast<std::int64_t>(wall_clock_ns() - began_ns));
    } else if (call.callbackSite == CUPTI_API_ENTER) {
      recorder.collector().add_call({.id = call.correlationId, .is_graph = true});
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
  // CUPTI still names some calls that it no longer reports.
  for (const CUpti_CallbackId id : !settings.is_of_function() ? host_calls() : std::vector<CUpti_CallbackId>())
    WARPBOUND_CUPTI_RESULT(cuptiEnableCallback, 1, subscription, CUPTI_CB_DOMAIN_DRIVER_API, id);
  enable(CUPTI_CB_DOMAIN_RESOURCE, {{CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, CUPTI_CBID_RESOURCE_MODULE_LOADED}});
  if (settings.extent != Extent::program || settings.capture)
    enable(CUPTI_CB_DOMAIN_RESOURCE, {{CUPTI_CBID_RESOURCE_MODULE_PROFILED}});
  if (!settings.capture) return;
  enable(CUPTI_CB_DOMAIN_RESOURCE, {{CUPTI_CBID_RESOURCE_GRAPH_DESTROY_STARTING}});
  for (const CUpti_CallbackId id : calls_for_captures()) enable(CUPTI_CB_DOMAIN_DRIVER_API, {{id}});
}

void stop_watching_calls() {
  if (subscription != nullptr) WARPBOUND_CUPTI_RESULT(cuptiUnsubscribe, std::exchange(subscription, nullptr));
  const std::lock_guard lock(modules_mutex);
  seen_modules.clear();
}

}  // namespace warpbound
