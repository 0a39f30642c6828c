#include <bit>

#include "analyzer/runtime/cuda/work.hpp"

// Streams and events. Work is in order as it is given, so a query never finds any left.
namespace warpbound::runtime {
namespace {

constexpr int kHighestPriority = -5;

void record(Runtime& runtime, cudaEvent_t handle, cudaStream_t stream, unsigned flags) {
  const std::shared_ptr<CUevent_st> event = runtime.events[handle];
  event->capture = (flags & cudaEventRecordExternal) == 0 ? runtime.stream(stream).capture : std::nullopt;
  if (event->capture) return;
  runtime.submit(stream, {.start = [event](std::int64_t ready_ns) { return *(event->time_ns = ready_ns); }});
}

// A stream that waits for an event of a graph that is being recorded joins the recording.
void wait_for_event(Runtime& runtime, cudaStream_t stream, cudaEvent_t handle) {
  const std::shared_ptr<CUevent_st> event = runtime.events[handle];
  std::optional<StreamCapture>& capture = runtime.stream(stream).capture;
  if (!event->capture) {
    return runtime.submit(
        stream, {.start = [event](std::int64_t ready_ns) { return std::max(ready_ns, event->time_ns.value_or(0)); }});
  }
  if (!capture) capture = StreamCapture{event->capture->sequence};
  require(capture->sequence == event->capture->sequence, cudaErrorStreamCaptureMerge);
  capture->latest.insert(capture->latest.end(), event->capture->latest.begin(), event->capture->latest.end());
}

}  // namespace

Work host_work(Runtime& runtime, std::function<void()> callback) {
  return {cudaGraphNodeTypeHost, [&runtime, callback = std::move(callback)](std::int64_t ready_ns) {
            runtime.device.synchronize();
            if (!runtime.device.fault()) callback();
            return ready_ns;
          }};
}

}  // namespace warpbound::runtime

using namespace warpbound::runtime;

extern "C" {

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return enter([&](Runtime& runtime) {
    require(flags <= cudaStreamNonBlocking);
    at(stream) = runtime.streams.add({flags, std::clamp(priority, kHighestPriority, 0)});
  });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, 0);
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return cudaStreamCreateWithFlags(stream, 0); }

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return enter([&](Runtime& runtime) { runtime.streams.remove(stream); });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* lowest, int* highest) {
  return enter([&](Runtime&) {
    if (lowest != nullptr) *lowest = 0;
    if (highest != nullptr) *highest = kHighestPriority;
  });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  return enter([&](Runtime& runtime) { at(priority) = runtime.stream(stream).priority; });
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  return enter([&](Runtime& runtime) { at(flags) = runtime.stream(stream).flags; });
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  return enter([&](Runtime& runtime) { at(id) = std::bit_cast<std::uintptr_t>(&runtime.stream(stream)); });
}

cudaError_t cudaStreamGetDevice(cudaStream_t, int* device) { return cudaGetDevice(device); }

cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID attribute, const cudaStreamAttrValue*) {
  return enter([&](Runtime& runtime) {
    runtime.stream(stream);
    if (attribute == cudaStreamAttributeAccessPolicyWindow)
      runtime.journal.add_note("The program asks for data to persist in L2, which the predicted times leave out.");
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return enter([&](Runtime& runtime) { runtime.wait_for(stream); });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) { return cudaStreamSynchronize(stream); }

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned) {
  return enter([&](Runtime& runtime) { wait_for_event(runtime, stream, event); });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  return enter([&](Runtime& runtime) {
    require(function != nullptr);
    runtime.submit(stream, host_work(runtime, [=] { function(data); }));
  });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t function, void* data, unsigned) {
  return enter([&](Runtime& runtime) {
    require(function != nullptr);
    runtime.submit(stream, host_work(runtime, [=] { function(stream, cudaSuccess, data); }));
  });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return enter([&](Runtime& runtime) { at(event) = runtime.events.add({flags}); });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return cudaEventCreateWithFlags(event, 0); }

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return enter([&](Runtime& runtime) { runtime.events.remove(event); });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  return enter([&](Runtime& runtime) { record(runtime, event, stream, flags); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return cudaEventRecordWithFlags(event, stream, 0);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return enter([&](Runtime& runtime) {
    if (const auto& capture = runtime.events[event]->capture) invalidate(runtime, *capture, cudaErrorCapturedEvent);
    runtime.wait_until(event->time_ns.value_or(0));
  });
}

cudaError_t cudaEventQuery(cudaEvent_t event) { return cudaEventSynchronize(event); }

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return enter([&](Runtime& runtime) {
    for (cudaEvent_t event : {start, end})
      require(runtime.events[event]->time_ns && (event->flags & cudaEventDisableTiming) == 0,
              cudaErrorInvalidResourceHandle);
    at(milliseconds) = static_cast<float>(static_cast<double>(*end->time_ns - *start->time_ns) / 1e6);
  });
}
}
