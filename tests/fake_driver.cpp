// Stands in for libcuda, so that the worker, its guards and the fall-back on timing are tested without a GPU. It runs
// no code: a kernel's name decides whether it faults, hangs, crashes the process, or takes 100 microseconds.
// One named `fine` faults unless its first parameter points to memory that was allocated or mapped.
#include <cuda.h>
#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <set>
#include <string>

namespace {

constexpr std::size_t kMemoryBytes = std::size_t{8} << 30;
float clock_ms = 0;
CUresult pending = CUDA_SUCCESS;
bool hangs = false;
std::set<CUdeviceptr> memory;  // where it starts

template <class Value>
CUresult give(Value* place, Value value) {
  *place = value;
  return CUDA_SUCCESS;
}

int attribute_value(CUdevice_attribute attribute) {
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return 8;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return 6;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return 20;
    case CU_DEVICE_ATTRIBUTE_CLOCK_RATE: return 1'500'000;
    case CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE: return 7'000'000;
    case CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH: return 128;
    case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE: return 2 << 20;
    default: return 0;
  }
}

}  // namespace

// NOLINTBEGIN(readability-named-parameter, readability-inconsistent-declaration-parameter-name)
CUresult cuInit(unsigned) {
  return std::getenv("FAKE_DRIVER_HAS_NO_GPU") != nullptr ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
}
CUresult cuGetExportTable(const void**, const CUuuid*) { return CUDA_ERROR_NOT_SUPPORTED; }
CUresult cuDriverGetVersion(int* version) { return give(version, CUDA_VERSION); }
CUresult cuDeviceGetCount(int* count) { return give(count, 1); }
CUresult cuDeviceGet(CUdevice* device, int ordinal) { return give(device, ordinal); }
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice) {
  return give(value, attribute_value(attribute));
}
CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice) { return give(uuid, CUuuid{}); }
CUresult cuDeviceTotalMem(size_t* bytes, CUdevice) { return give(bytes, kMemoryBytes); }
CUresult cuDevicePrimaryCtxRetain(CUcontext*, CUdevice) { return CUDA_SUCCESS; }
CUresult cuCtxSetCurrent(CUcontext) { return CUDA_SUCCESS; }
CUresult cuModuleLoadData(CUmodule*, const void*) { return CUDA_SUCCESS; }
CUresult cuModuleUnload(CUmodule) { return CUDA_SUCCESS; }
CUresult cuModuleGetGlobal(CUdeviceptr*, size_t*, CUmodule, const char*) { return CUDA_ERROR_NOT_FOUND; }
CUresult cuFuncSetAttribute(CUfunction, CUfunction_attribute, int) { return CUDA_SUCCESS; }
CUresult cuFuncGetAttribute(int* value, CUfunction_attribute which, CUfunction) {
  return give(value, which == CU_FUNC_ATTRIBUTE_NUM_REGS ? 16 : 0);
}
CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction, int threads, size_t) {
  return give(blocks, std::min(16, 1536 / threads));
}
CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  return bytes > kMemoryBytes ? CUDA_ERROR_OUT_OF_MEMORY : give(address, *memory.insert(256).first);
}
CUresult cuCtxGetDevice(CUdevice* device) { return give(device, 0); }
CUresult cuCtxSynchronize() { return CUDA_SUCCESS; }
CUresult cuMemGetAllocationGranularity(size_t* bytes, const CUmemAllocationProp*, CUmemAllocationGranularity_flags) {
  return std::getenv("FAKE_DRIVER_CANNOT_MAP") != nullptr ? CUDA_ERROR_NOT_SUPPORTED : give(bytes, size_t{2} << 20);
}
CUresult cuMemAddressReserve(CUdeviceptr* address, size_t, size_t, CUdeviceptr wish, unsigned long long) {
  return give(address, std::getenv("FAKE_DRIVER_IGNORES_ADDRESSES") != nullptr ? wish / 2 : wish);
}
CUresult cuMemCreate(CUmemGenericAllocationHandle*, size_t bytes, const CUmemAllocationProp*, unsigned long long) {
  return bytes > kMemoryBytes ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_SUCCESS;
}
CUresult cuMemMap(CUdeviceptr address, size_t, size_t, CUmemGenericAllocationHandle, unsigned long long) {
  return memory.insert(address).second ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}
CUresult cuMemUnmap(CUdeviceptr address, size_t) {
  return memory.erase(address) > 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}
CUresult cuMemSetAccess(CUdeviceptr, size_t, const CUmemAccessDesc*, size_t) { return CUDA_SUCCESS; }
CUresult cuMemRelease(CUmemGenericAllocationHandle) { return CUDA_SUCCESS; }
CUresult cuMemAddressFree(CUdeviceptr, size_t) { return CUDA_SUCCESS; }
CUresult cuMemGetInfo(size_t* free, size_t* total) { return give(free, *total = kMemoryBytes); }
CUresult cuMemFree(CUdeviceptr) { return CUDA_SUCCESS; }
CUresult cuMemsetD8(CUdeviceptr, unsigned char, size_t) { return CUDA_SUCCESS; }
CUresult cuMemcpyHtoD(CUdeviceptr, const void*, size_t) { return CUDA_SUCCESS; }
CUresult cuMemcpyDtoH(void*, CUdeviceptr, size_t) { return CUDA_SUCCESS; }
CUresult cuMemcpyDtoDAsync(CUdeviceptr, CUdeviceptr, size_t, CUstream) { return CUDA_SUCCESS; }
CUresult cuLaunchKernel(CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, CUstream,
                        void**, void**) {
  return CUDA_SUCCESS;
}
CUresult cuGetErrorString(CUresult, const char** text) {
  return give(text, "an illegal memory access was encountered");
}
CUresult cuEventCreate(CUevent* event, unsigned) { return give(event, reinterpret_cast<CUevent>(new float)); }
CUresult cuEventRecord(CUevent event, CUstream) { return give(reinterpret_cast<float*>(event), clock_ms); }

CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  return give(milliseconds, *reinterpret_cast<float*>(end) - *reinterpret_cast<float*>(start));
}

CUresult cuEventDestroy(CUevent event) {
  delete reinterpret_cast<float*>(event);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char* name, int size, CUdevice) {
  std::snprintf(name, size, "Fake GPU");
  return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule, const char* name) {
  static std::set<std::string> names;
  return give(function, reinterpret_cast<CUfunction>(const_cast<char*>(names.emplace(name).first->c_str())));
}

CUresult cuLaunchKernelEx(const CUlaunchConfig* launch, CUfunction function, void** parameters, void**) {
  const char* name = reinterpret_cast<const char*>(function);
  if (std::strstr(name, "crashes") != nullptr) std::abort();
  if (std::strstr(name, "faults") != nullptr && launch->blockDimX > 128) pending = CUDA_ERROR_ILLEGAL_ADDRESS;
  if (std::strcmp(name, "fine") == 0 && !memory.contains(*static_cast<CUdeviceptr*>(parameters[0])))
    pending = CUDA_ERROR_ILLEGAL_ADDRESS;
  if (std::strstr(name, "prints") != nullptr) std::puts("printed by the kernel");
  hangs = std::strstr(name, "hangs") != nullptr;
  clock_ms += 0.1F;
  return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream) {
  if (!hangs) return pending;
  if (const char* sign = std::getenv("STARTED")) close(creat(sign, 0600));  // for a test that waits for the hang
  sleep(60);
  return pending;
}
// NOLINTEND(readability-named-parameter, readability-inconsistent-declaration-parameter-name)
