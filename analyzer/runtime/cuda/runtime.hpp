#pragma once

#include <cuda_runtime_api.h>

#include <thread>

#include "analyzer/runtime/device/device.hpp"

// What the entry points of the CUDA runtime share. One thread at a time is inside them.
namespace warpbound::runtime {

// Ends a call, which then returns this error to the program.
struct Refusal : std::exception {
  explicit Refusal(cudaError_t code) : error(code) {}
  cudaError_t error;
};

inline void require(bool condition, cudaError_t error = cudaErrorInvalidValue) {
  if (!condition) throw Refusal(error);
}

// The place for a call's result.
template <class Value>
Value& at(Value* pointer) {
  require(pointer != nullptr);
  return *pointer;
}

// The objects of one kind that the program has made, by the addresses that it knows them by.
template <class Object, cudaError_t kUnknown = cudaErrorInvalidResourceHandle>
class Handles {
 public:
  Object* add(Object object) {
    const auto made = std::make_shared<Object>(std::move(object));
    return objects_.emplace(made.get(), made).first->second.get();
  }
  [[nodiscard]] const std::shared_ptr<Object>& operator[](const Object* handle) const {
    const auto found = objects_.find(handle);
    require(found != objects_.end(), kUnknown);
    return found->second;
  }
  void remove(const Object* handle) { require(objects_.erase(handle) > 0, kUnknown); }
  [[nodiscard]] auto begin() const { return objects_.begin(); }
  [[nodiscard]] auto end() const { return objects_.end(); }

 private:
  std::map<const Object*, std::shared_ptr<Object>> objects_;
};

// Work for a stream or a graph. It takes the time at which it may start, and returns that of its end.
struct Work {
  cudaGraphNodeType type = cudaGraphNodeTypeEmpty;
  std::function<std::int64_t(std::int64_t ready_ns)> start = std::identity();
};

// The capture of one graph, which further streams may join.
struct CaptureSequence {
  cudaGraph_t graph = nullptr;
  cudaStream_t origin = nullptr;
  cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
  std::thread::id thread;
  bool is_invalid = false;
};

// How far a stream has come in it.
struct StreamCapture {
  std::shared_ptr<CaptureSequence> sequence;
  std::vector<cudaGraphNode_t> latest;
};

}  // namespace warpbound::runtime

// NOLINTBEGIN(readability-identifier-naming): CUDA's headers name these, and leave them undefined.
struct CUstream_st {
  unsigned flags = 0;
  int priority = 0;
  std::int64_t ready_ns = 0;
  std::optional<warpbound::runtime::StreamCapture> capture;
};

struct CUevent_st {
  unsigned flags = 0;
  std::optional<std::int64_t> time_ns;
  std::optional<warpbound::runtime::StreamCapture> capture;
};

struct CUgraphNode_st {
  cudaGraph_t graph = nullptr;
  warpbound::runtime::Work work;
  std::vector<cudaGraphNode_t> dependencies;
};

struct CUgraph_st {
  std::vector<cudaGraphNode_t> nodes;
};

struct CUgraphExec_st {
  struct Step {
    cudaGraphNode_t node;
    warpbound::runtime::Work work;
    std::vector<std::size_t> after;  // earlier steps
  };
  std::vector<Step> steps;
};

struct cudaArray {
  warpbound::runtime::BufferPtr buffer;
  cudaChannelFormatDesc format;
  cudaExtent extent;  // as the program gave it, with 0 for an axis that it lacks
  unsigned flags = 0;

  [[nodiscard]] std::int64_t texel_bytes() const { return (format.x + format.y + format.z + format.w) / 8; }
  [[nodiscard]] warpbound::runtime::Box box() const {
    return {static_cast<std::int64_t>(extent.width) * texel_bytes(),
            std::max<std::int64_t>(1, static_cast<std::int64_t>(extent.height)),
            std::max<std::int64_t>(1, static_cast<std::int64_t>(extent.depth))};
  }
};
// NOLINTEND(readability-identifier-naming)

namespace warpbound::runtime {

struct Runtime {
  Runtime(const std::filesystem::path& folder, double budget_s);

  // Gives the work to a stream, or to the graph that the stream records.
  void submit(cudaStream_t handle, Work work);
  CUstream_st& stream(cudaStream_t handle);
  // These are the host's waits. They are where it learns of a kernel's fault.
  void wait_until(std::int64_t time_ns);
  void wait_for(cudaStream_t handle);
  void wait_for_all();

  // Notes that the simulator lacks something, and fails the call.
  [[noreturn]] void refuse(std::string_view what);

  Journal journal;
  Device device;
  CUstream_st default_stream;
  bool is_default_per_thread = false;
  Handles<CUstream_st> streams;
  Handles<CUevent_st> events;
  Handles<cudaArray> arrays;
  Handles<CUgraph_st, cudaErrorInvalidValue> graphs;
  Handles<CUgraphNode_st, cudaErrorInvalidValue> nodes;
  Handles<CUgraphExec_st, cudaErrorInvalidValue> executables;
  std::int64_t blocking_ready_ns = 0;  // of the streams that the default one waits for
  std::int64_t all_ready_ns = 0;
  cudaError_t sticky_error = cudaSuccess;
};

// Runs the body of an entry point, and turns what it throws into CUDA's error.
cudaError_t enter(const std::function<void(Runtime&)>& body);
// The same for a call that still works after a kernel has faulted.
cudaError_t enter_anyway(const std::function<void(Runtime&)>& body);
// The same for a call of the driver, whose errors cudaGetLastError() does not return.
cudaError_t enter_as_driver(const std::function<void(Runtime&)>& body);
// For registration, which comes before main() and must not start the runtime.
void with_lock(const std::function<void()>& body);

// Fails the call, and with it the capture.
[[noreturn]] void invalidate(Runtime& runtime, const StreamCapture& capture, cudaError_t error);
// Each does so if a capture forbids its kind of call. Unsafe calls are those that no graph could repeat, as cudaMalloc.
void check_legacy_stream_use(Runtime& runtime);
void check_device_wait(Runtime& runtime);
void check_unsafe_call(Runtime& runtime);

void* allocate_for_graph(Runtime& runtime, std::size_t bytes);
cudaGraphNode_t add_node(Runtime& runtime, cudaGraph_t graph, Work work, std::vector<cudaGraphNode_t> dependencies);

}  // namespace warpbound::runtime
