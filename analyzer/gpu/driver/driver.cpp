#include "analyzer/gpu/driver/driver.hpp"

#include <utility>

#include "models/base/errors.hpp"
#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"

namespace warpbound {

const SharedLibrary& driver() {
  static const SharedLibrary library({"libcuda.so.1"}, SharedLibrary::Search::loader,
                                     "this machine has no NVIDIA driver");
  return library;
}

void check_cuda(CUresult result, std::string_view call) {
  if (result == CUDA_SUCCESS) return;
  const char* text = nullptr;
  WARPBOUND_CUDA_RESULT(cuGetErrorString, result, &text);
  const std::string cause = text != nullptr ? text : concat("error ", static_cast<int>(result));
  switch (result) {
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
      throw InputError(concat("the kernel faulted: ", cause,
                              ". Check the buffers' sizes against the grid and the other "
                              "arguments; compute-sanitizer names the line"));
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_LAUNCH_FAILED:
    case CUDA_ERROR_LAUNCH_TIMEOUT: throw InputError("the kernel faulted: " + cause);
    case CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES:
    case CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE:
    case CUDA_ERROR_INVALID_CLUSTER_SIZE: throw ImpossibleLaunch("the driver refused the launch: " + cause);
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
    case CUDA_ERROR_INVALID_IMAGE: throw InputError("this GPU or driver cannot load the code: " + cause);
    case CUDA_ERROR_NO_DEVICE: throw MachineError("the driver finds no GPU");
    case CUDA_ERROR_OUT_OF_MEMORY: throw MachineError(concat("the GPU has too little memory (", call, ")"));
    default: throw MachineError(concat(call, " failed: ", cause));
  }
}

Owner<CUevent> make_event() {
  CUevent event = nullptr;
  WARPBOUND_CUDA(cuEventCreate, &event, CU_EVENT_DEFAULT);
  return {event, WARPBOUND_LOADED(driver(), cuEventDestroy)};
}

double microseconds_between(const Owner<CUevent>& start, const Owner<CUevent>& end) {
  float milliseconds = 0;
  WARPBOUND_CUDA(cuEventElapsedTime, &milliseconds, start.get(), end.get());
  return 1000.0 * milliseconds;
}

Owner<CUmodule> load_module(const std::string& image) {
  CUmodule loaded = nullptr;
  WARPBOUND_CUDA(cuModuleLoadData, &loaded, image.data());
  return {loaded, WARPBOUND_LOADED(driver(), cuModuleUnload)};
}

CUfunction function_of(const Owner<CUmodule>& module, const std::string& symbol) {
  CUfunction function = nullptr;
  WARPBOUND_CUDA(cuModuleGetFunction, &function, module.get(), symbol.c_str());
  return function;
}

void check_allocation(CUresult result, std::string_view call, std::size_t bytes) {
  if (result == CUDA_ERROR_OUT_OF_MEMORY) {
    std::size_t free = 0;
    std::size_t total = 0;
    WARPBOUND_CUDA(cuMemGetInfo, &free, &total);
    throw MachineError(concat("the GPU has too little memory: a buffer needs ", bytes_text(static_cast<double>(bytes)),
                              ", and ", bytes_text(static_cast<double>(free)), " of ",
                              bytes_text(static_cast<double>(total)), " are free"));
  }
  check_cuda(result, call);
}

DeviceMemory::DeviceMemory(std::size_t bytes) : bytes_(bytes) {
  check_allocation(WARPBOUND_CUDA_RESULT(cuMemAlloc, &address_, bytes), "cuMemAlloc", bytes);
}

DeviceMemory::~DeviceMemory() {
  if (address_ != 0) WARPBOUND_CUDA_RESULT(cuMemFree, address_);
}

DeviceMemory::DeviceMemory(DeviceMemory&& other) noexcept
    : address_(std::exchange(other.address_, 0)), bytes_(other.bytes_) {}

DeviceMemory& DeviceMemory::operator=(DeviceMemory&& other) noexcept {
  std::swap(address_, other.address_);
  std::swap(bytes_, other.bytes_);
  return *this;
}

Owner<CUcontext> make_current(CUcontext context) {
  WARPBOUND_CUDA(cuCtxPushCurrent, context);
  return {context, [](CUcontext popped) { return WARPBOUND_CUDA_RESULT(cuCtxPopCurrent, &popped); }};
}

}  // namespace warpbound
