#include <bit>
#include <set>

#include "analyzer/runtime/cuda/runtime.hpp"
#include "models/base/strings.hpp"

// The capture of streams into a graph, and the calls that CUDA forbids meanwhile.
namespace warpbound::runtime {
namespace {

thread_local cudaStreamCaptureMode thread_mode = cudaStreamCaptureModeGlobal;

template <class Forbids>
void forbid_during(Runtime& runtime, cudaError_t error, Forbids forbids) {
  for (const auto& [handle, stream] : runtime.streams) {
    if (stream->capture && forbids(*stream, *stream->capture->sequence)) invalidate(runtime, *stream->capture, error);
  }
}

// Returns true if the work of every stream in the capture leads to that of this one.
bool are_joined(const Runtime& runtime, const StreamCapture& origin) {
  std::set<cudaGraphNode_t> reached;
  for (std::vector<cudaGraphNode_t> next = origin.latest; !next.empty();) {
    cudaGraphNode_t node = next.back();
    next.pop_back();
    if (reached.insert(node).second) next.insert(next.end(), node->dependencies.begin(), node->dependencies.end());
  }
  return std::ranges::all_of(runtime.streams, [&](const auto& entry) {
    const std::optional<StreamCapture>& capture = entry.second->capture;
    return !capture || capture->sequence != origin.sequence ||
           std::ranges::all_of(capture->latest, [&](cudaGraphNode_t node) { return reached.contains(node); });
  });
}

}  // namespace

// Many programs check no error, and their graph's kernels would then be missing without a word.
void invalidate(Runtime& runtime, const StreamCapture& capture, cudaError_t error) {
  if (!std::exchange(capture.sequence->is_invalid, true)) {
    runtime.journal.add_note(concat("The call at ", runtime.journal.caller(),
                                    " made the capture of a graph fail, as it ",
                                    "would on a GPU: ", cudaGetErrorString(error), "."));
  }
  throw Refusal(error);
}

void check_legacy_stream_use(Runtime& runtime) {
  forbid_during(runtime, cudaErrorStreamCaptureImplicit, [](const CUstream_st& stream, const CaptureSequence&) {
    return (stream.flags & cudaStreamNonBlocking) == 0;
  });
}

void check_device_wait(Runtime& runtime) {
  forbid_during(runtime, cudaErrorStreamCaptureUnsupported,
                [](const CUstream_st&, const CaptureSequence&) { return true; });
}

void check_unsafe_call(Runtime& runtime) {
  if (thread_mode == cudaStreamCaptureModeRelaxed) return;
  forbid_during(runtime, cudaErrorStreamCaptureUnsupported, [](const CUstream_st&, const CaptureSequence& sequence) {
    return sequence.thread == std::this_thread::get_id()
               ? sequence.mode != cudaStreamCaptureModeRelaxed
               : sequence.mode == cudaStreamCaptureModeGlobal && thread_mode == cudaStreamCaptureModeGlobal;
  });
}

}  // namespace warpbound::runtime

using namespace warpbound::runtime;

extern "C" {

cudaError_t cudaStreamBeginCapture(cudaStream_t handle, cudaStreamCaptureMode mode) {
  return enter([&](Runtime& runtime) {
    CUstream_st& stream = runtime.stream(handle);
    require(&stream != &runtime.default_stream, cudaErrorStreamCaptureUnsupported);
    require(!stream.capture, cudaErrorIllegalState);
    stream.capture = StreamCapture{std::make_shared<CaptureSequence>(
        CaptureSequence{runtime.graphs.add({}), &stream, mode, std::this_thread::get_id()})};
  });
}

// Programs built with --default-stream per-thread call this. Only in a capture does that change their results.
// NOLINTNEXTLINE(readability-identifier-naming): CUDA's name
cudaError_t cudaStreamBeginCapture_ptsz(cudaStream_t handle, cudaStreamCaptureMode mode) {
  enter([](Runtime& runtime) { runtime.is_default_per_thread = true; });
  return cudaStreamBeginCapture(handle, mode);
}

cudaError_t cudaStreamEndCapture(cudaStream_t handle, cudaGraph_t* result) {
  return enter([&](Runtime& runtime) {
    const CUstream_st& stream = runtime.stream(handle);
    if (!stream.capture) throw Refusal(cudaErrorIllegalState);
    const StreamCapture capture = *stream.capture;
    const CaptureSequence& sequence = *capture.sequence;
    at(result) = nullptr;
    if (sequence.origin != &stream) invalidate(runtime, capture, cudaErrorStreamCaptureUnmatched);
    if (sequence.mode != cudaStreamCaptureModeRelaxed && sequence.thread != std::this_thread::get_id())
      invalidate(runtime, capture, cudaErrorStreamCaptureWrongThread);

    const bool is_joined = are_joined(runtime, capture);
    const auto end_in = [&](const auto& objects) {
      for (const auto& [key, object] : objects) {
        if (object->capture && object->capture->sequence == capture.sequence) object->capture.reset();
      }
    };
    end_in(runtime.streams);
    end_in(runtime.events);
    require(!sequence.is_invalid, cudaErrorStreamCaptureInvalidated);
    if (!is_joined) invalidate(runtime, capture, cudaErrorStreamCaptureUnjoined);
    *result = sequence.graph;
  });
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status, unsigned long long* id,
                                     cudaGraph_t* graph, const cudaGraphNode_t** dependencies,
                                     const cudaGraphEdgeData** edges, size_t* count) {
  return enter([&](Runtime& runtime) {
    const std::optional<StreamCapture>& capture = runtime.stream(stream).capture;
    at(status) = cudaStreamCaptureStatusNone;
    if (!capture) return;
    *status = capture->sequence->is_invalid ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusActive;
    if (edges != nullptr) runtime.refuse("the data of a graph's edges");
    if (id != nullptr) *id = std::bit_cast<std::uintptr_t>(capture->sequence->graph);
    if (graph != nullptr) *graph = capture->sequence->graph;
    if (dependencies != nullptr) *dependencies = capture->latest.data();
    if (count != nullptr) *count = capture->latest.size();
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return cudaStreamGetCaptureInfo(stream, status);
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return enter([&](Runtime&) { std::swap(thread_mode, at(mode)); });
}
}
