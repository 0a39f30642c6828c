#include "analyzer/runtime/cuda/runtime.hpp"

#include <mutex>

#include "reports/json/format.hpp"
#include "support/call.hpp"
#include "support/environment.hpp"
#include "support/files.hpp"
#include "support/json_codec.hpp"

namespace warpbound::runtime {
namespace {

// A callback of the program may call the runtime again.
std::recursive_mutex runtime_mutex;
Runtime* the_runtime = nullptr;  // It is never destroyed, since the program's own destructors may still call it.
pid_t starting_process = 0;
thread_local cudaError_t last_error = cudaSuccess;

Runtime& started_runtime() {
  // A child of fork() cannot use its parent's GPU.
  require(the_runtime == nullptr || starting_process == getpid(), cudaErrorInitializationError);
  if (the_runtime != nullptr) return *the_runtime;
  const auto folder = environment_variable(kFolderVariable), budget = environment_variable(kBudgetVariable);
  if (!folder || !budget) throw MachineError("this library works only within warpbound profile");
  starting_process = getpid();
  return *(the_runtime = new Runtime(*folder, std::stod(*budget)));
}

cudaError_t error_for(sim::FaultKind kind) {
  switch (kind) {
    case sim::FaultKind::address: return cudaErrorIllegalAddress;
    case sim::FaultKind::misaligned: return cudaErrorMisalignedAddress;
    case sim::FaultKind::assertion: return cudaErrorAssert;
    case sim::FaultKind::hang: return cudaErrorLaunchTimeout;
    default: return cudaErrorLaunchFailure;
  }
}

cudaError_t reported(cudaError_t error, std::string_view why) {
  try {
    if (the_runtime != nullptr) {
      the_runtime->journal.add_loss(concat("The call at ", the_runtime->journal.caller(), " failed: ", why, "."));
      return error;
    }
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it is said below instead
  }
  for (const std::string_view part : {std::string_view("warpbound: error: "), why, std::string_view("\n")})
    write_all(STDERR_FILENO, part);
  return error;
}

cudaError_t attempt(const std::function<void(Runtime&)>& body) {
  static Call call;
  try {
    const CallScope scope(call);
    body(started_runtime());
    return cudaSuccess;
  } catch (const Refusal& refusal) {
    return refusal.error;
  } catch (const std::bad_alloc&) {
    return reported(cudaErrorMemoryAllocation, "this machine, or ulimit, allows too little memory to simulate it");
  } catch (const std::exception& error) {
    return reported(the_runtime != nullptr ? cudaErrorNotSupported : cudaErrorNoDevice, error.what());
  }
}

[[gnu::destructor]] void note_exit() {
  const std::unique_lock lock(runtime_mutex, std::try_to_lock);
  if (lock && the_runtime != nullptr) attempt([](Runtime& runtime) { runtime.journal.add_end(); });
}

}  // namespace

Runtime::Runtime(const std::filesystem::path& folder, double budget_s)
    : journal(folder / concat(getpid(), kJournalEnding)),
      device(read_profile(parse_json(read_bytes(folder / kDeviceFile))), budget_s, journal) {
  if (std::filesystem::exists(folder / kCaptureFile))
    device.capture(decoded<CaptureSettings>(parse_json(read_bytes(folder / kCaptureFile))));
}

CUstream_st& Runtime::stream(cudaStream_t handle) {
  thread_local CUstream_st* own = nullptr;
  if (handle == nullptr) handle = is_default_per_thread ? cudaStreamPerThread : cudaStreamLegacy;
  if (handle == cudaStreamLegacy) return default_stream;
  if (handle != cudaStreamPerThread) return *streams[handle];
  if (own == nullptr) own = streams.add({});
  return *own;
}

void Runtime::submit(cudaStream_t handle, Work work) {
  CUstream_st& target = stream(handle);
  if (std::optional<StreamCapture>& capture = target.capture) {
    require(!capture->sequence->is_invalid, cudaErrorStreamCaptureInvalidated);
    capture->latest = {add_node(*this, capture->sequence->graph, std::move(work), capture->latest)};
    return;
  }
  if (&target == &default_stream) check_legacy_stream_use(*this);
  if (work.type != cudaGraphNodeTypeEmpty) device.clock().submit();
  const bool is_blocking = (target.flags & cudaStreamNonBlocking) == 0;
  const std::int64_t others_ns = &target == &default_stream ? blocking_ready_ns
                                 : is_blocking              ? default_stream.ready_ns
                                                            : 0;
  target.ready_ns = work.start(std::max({target.ready_ns, others_ns, device.clock().host_ns()}));
  if (is_blocking) blocking_ready_ns = std::max(blocking_ready_ns, target.ready_ns);
  all_ready_ns = std::max(all_ready_ns, target.ready_ns);
}

void Runtime::wait_until(std::int64_t time_ns) {
  device.clock().wait_until(time_ns);
  device.synchronize();
  if (device.fault()) throw Refusal(sticky_error = error_for(device.fault()->kind));
}

void Runtime::wait_for(cudaStream_t handle) {
  const CUstream_st& target = stream(handle);
  if (target.capture) invalidate(*this, *target.capture, cudaErrorStreamCaptureUnsupported);
  if (&target == &default_stream) check_legacy_stream_use(*this);
  wait_until(&target == &default_stream ? blocking_ready_ns : target.ready_ns);
}

void Runtime::wait_for_all() { wait_until(all_ready_ns); }

void Runtime::refuse(std::string_view what) {
  journal.add_loss(concat("The simulator does not cover ", what, ", so the call at ", journal.caller(), " failed."));
  throw Refusal(cudaErrorNotSupported);
}

cudaError_t enter_as_driver(const std::function<void(Runtime&)>& body) {
  const std::lock_guard lock(runtime_mutex);
  return attempt(body);
}

cudaError_t enter_anyway(const std::function<void(Runtime&)>& body) {
  const cudaError_t error = enter_as_driver(body);
  if (error != cudaSuccess) last_error = error;
  return error;
}

cudaError_t enter(const std::function<void(Runtime&)>& body) {
  return enter_anyway([&](Runtime& runtime) {
    require(runtime.sticky_error == cudaSuccess, runtime.sticky_error);
    body(runtime);
  });
}

void with_lock(const std::function<void()>& body) {
  const std::lock_guard lock(runtime_mutex);
  body();
}

}  // namespace warpbound::runtime

using namespace warpbound::runtime;

extern "C" {

cudaError_t cudaPeekAtLastError() {
  const std::lock_guard lock(runtime_mutex);
  return the_runtime != nullptr && the_runtime->sticky_error != cudaSuccess ? the_runtime->sticky_error : last_error;
}

cudaError_t cudaGetLastError() {
  const cudaError_t error = cudaPeekAtLastError();
  last_error = cudaSuccess;
  return error;
}

// The library registers no destructors, for the same reason that the runtime has none.
[[gnu::visibility("hidden")]] int __wrap___cxa_atexit(void (*)(void*), void*, void*) { return 0; }  // NOLINT
}
