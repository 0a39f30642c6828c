#include <climits>
#include <cmath>

#include "analyzer/runtime/cuda/runtime.hpp"

// What the one GPU says of itself, and its settings.
namespace warpbound::runtime {
namespace {

struct Settings {
  unsigned flags = cudaDeviceMapHost;
  cudaFuncCache cache = cudaFuncCachePreferNone;
  std::map<cudaLimit, std::size_t> limits{{cudaLimitStackSize, kKiB},
                                          {cudaLimitPrintfFifoSize, kMiB},
                                          {cudaLimitDevRuntimePendingLaunchCount, 2048},
                                          {cudaLimitMaxL2FetchGranularity, 64},
                                          {cudaLimitPersistingL2CacheSize, 0}};
};

Settings& settings() {
  static Settings settings;
  return settings;
}

void require_device(int device) { require(device == 0, cudaErrorInvalidDevice); }

// The limits of textures and surfaces are those of every GPU since Pascal.
void set_texture_limits(cudaDeviceProp& gpu) {
  const auto set = [](auto& sizes, std::initializer_list<int> values) { std::ranges::copy(values, sizes); };
  gpu.maxTexture1D = 131072;
  gpu.maxTexture1DMipmap = gpu.maxTextureCubemap = gpu.maxSurface1D = gpu.maxSurfaceCubemap = 32768;
  set(gpu.maxTexture2D, {131072, 65536});
  set(gpu.maxSurface2D, {131072, 65536});
  set(gpu.maxTexture2DMipmap, {32768, 32768});
  set(gpu.maxTexture2DGather, {32768, 32768});
  set(gpu.maxTexture2DLinear, {131072, 65000, 2097120});
  set(gpu.maxTexture3D, {16384, 16384, 16384});
  set(gpu.maxSurface3D, {16384, 16384, 16384});
  set(gpu.maxTexture3DAlt, {8192, 8192, 32768});
  set(gpu.maxTexture1DLayered, {32768, 2048});
  set(gpu.maxSurface1DLayered, {32768, 2048});
  set(gpu.maxTexture2DLayered, {32768, 32768, 2048});
  set(gpu.maxSurface2DLayered, {32768, 32768, 2048});
  set(gpu.maxTextureCubemapLayered, {32768, 2046});
  set(gpu.maxSurfaceCubemapLayered, {32768, 2046});
  gpu.textureAlignment = gpu.surfaceAlignment = 512;
  gpu.texturePitchAlignment = 32;
}

cudaDeviceProp properties_of(Device& device) {
  const DeviceProfile& profile = device.profile();
  const Architecture& arch = profile.limits();
  const int capability = compute_capability(arch.name);
  cudaDeviceProp gpu{.totalGlobalMem = static_cast<std::size_t>(device.memory().capacity()),
                     .sharedMemPerBlock = kDefaultSharedLimitBytes,
                     .regsPerBlock = arch.registers_per_block,
                     .warpSize = kWarpSize,
                     .memPitch = INT_MAX,
                     .maxThreadsPerBlock = arch.threads_per_block,
                     .maxThreadsDim = {arch.threads_per_block, arch.threads_per_block, 64},
                     .maxGridSize = {INT_MAX, 65535, 65535},
                     .totalConstMem = 64 * kKiB,
                     .major = capability / 10,
                     .minor = capability % 10};
  profile.display_name.copy(gpu.name, sizeof gpu.name - 1);
  set_texture_limits(gpu);
  gpu.multiProcessorCount = profile.sm_count;
  gpu.asyncEngineCount = 2;
  // Memory moves data on both edges of its clock.
  if (profile.memory_clock_mhz && profile.dram.peak_gb_per_s)
    gpu.memoryBusWidth =
        32 * static_cast<int>(std::lround(*profile.dram.peak_gb_per_s * 4000 / *profile.memory_clock_mhz / 32));
  gpu.l2CacheSize = static_cast<int>(profile.l2.bytes.value_or(0));
  if (capability >= 80) {
    gpu.persistingL2CacheMaxSize = gpu.l2CacheSize / 8 * 5;
    gpu.accessPolicyMaxWindowSize = 128 * kMiB;
  }
  gpu.maxThreadsPerMultiProcessor = arch.warps_per_sm * kWarpSize;
  gpu.maxBlocksPerMultiProcessor = arch.blocks_per_sm;
  gpu.regsPerMultiprocessor = arch.registers_per_sm;
  gpu.sharedMemPerMultiprocessor = arch.shared_bytes_per_sm;
  gpu.sharedMemPerBlockOptin = arch.shared_bytes_per_block;
  gpu.reservedSharedMemPerBlock = arch.reserved_shared_bytes;
  gpu.clusterLaunch = gpu.unifiedFunctionPointers = arch.blocks_per_cluster > 0 ? 1 : 0;
  gpu.canMapHostMemory = gpu.concurrentKernels = gpu.unifiedAddressing = gpu.streamPrioritiesSupported = 1;
  gpu.globalL1CacheSupported = gpu.localL1CacheSupported = gpu.managedMemory = gpu.computePreemptionSupported = 1;
  gpu.canUseHostPointerForRegisteredMem = gpu.cooperativeLaunch = gpu.hostRegisterSupported = 1;
  gpu.concurrentManagedAccess = gpu.memoryPoolsSupported = 1;
  return gpu;
}

// An attribute that is not listed is a feature that this GPU lacks, or a number that is 0.
std::map<cudaDeviceAttr, std::int64_t> attributes_of(Device& device) {
  const DeviceProfile& profile = device.profile();
  const cudaDeviceProp gpu = properties_of(device);
  std::map<cudaDeviceAttr, std::int64_t> all{
      {cudaDevAttrClockRate, std::llround(1000 * profile.sm_clock_mhz)},
      {cudaDevAttrMemoryClockRate, std::llround(1000 * profile.memory_clock_mhz.value_or(0))},
      {cudaDevAttrSingleToDoublePrecisionPerfRatio,
       profile.limits().fp32_lanes / std::max(1, profile.limits().fp64_lanes)},
      {cudaDevAttrMaxTexture1DLinearWidth, 1 << 28},
      {cudaDevAttrMemSyncDomainCount, 1},
      {cudaDevAttrGpuOverlap, 1}};
  // The sides of one limit have consecutive numbers.
  const auto sides = [&](cudaDeviceAttr first, const auto& values) {
    for (std::size_t axis = 0; axis < std::size(values); ++axis)
      all[static_cast<cudaDeviceAttr>(first + axis)] = values[axis];
  };
  sides(cudaDevAttrMaxBlockDimX, gpu.maxThreadsDim);
  sides(cudaDevAttrMaxGridDimX, gpu.maxGridSize);
  sides(cudaDevAttrMaxTexture2DWidth, gpu.maxTexture2D);
  sides(cudaDevAttrMaxTexture3DWidth, gpu.maxTexture3D);
  sides(cudaDevAttrMaxTexture1DLayeredWidth, gpu.maxTexture1DLayered);
  sides(cudaDevAttrMaxTexture2DLayeredWidth, gpu.maxTexture2DLayered);
  sides(cudaDevAttrMaxTexture2DLinearWidth, gpu.maxTexture2DLinear);
  sides(cudaDevAttrMaxTexture2DGatherWidth, gpu.maxTexture2DGather);
  sides(cudaDevAttrMaxSurface2DWidth, gpu.maxSurface2D);
  sides(cudaDevAttrMaxSurface3DWidth, gpu.maxSurface3D);
  all.insert({{cudaDevAttrMaxThreadsPerBlock, gpu.maxThreadsPerBlock},
              {cudaDevAttrMaxSharedMemoryPerBlock, gpu.sharedMemPerBlock},
              {cudaDevAttrTotalConstantMemory, gpu.totalConstMem},
              {cudaDevAttrWarpSize, gpu.warpSize},
              {cudaDevAttrMaxPitch, gpu.memPitch},
              {cudaDevAttrMaxRegistersPerBlock, gpu.regsPerBlock},
              {cudaDevAttrTextureAlignment, gpu.textureAlignment},
              {cudaDevAttrTexturePitchAlignment, gpu.texturePitchAlignment},
              {cudaDevAttrSurfaceAlignment, gpu.surfaceAlignment},
              {cudaDevAttrMaxTexture1DWidth, gpu.maxTexture1D},
              {cudaDevAttrMaxSurface1DWidth, gpu.maxSurface1D},
              {cudaDevAttrMaxTextureCubemapWidth, gpu.maxTextureCubemap},
              {cudaDevAttrMultiProcessorCount, gpu.multiProcessorCount},
              {cudaDevAttrCanMapHostMemory, gpu.canMapHostMemory},
              {cudaDevAttrConcurrentKernels, gpu.concurrentKernels},
              {cudaDevAttrGlobalMemoryBusWidth, gpu.memoryBusWidth},
              {cudaDevAttrL2CacheSize, gpu.l2CacheSize},
              {cudaDevAttrMaxThreadsPerMultiProcessor, gpu.maxThreadsPerMultiProcessor},
              {cudaDevAttrAsyncEngineCount, gpu.asyncEngineCount},
              {cudaDevAttrUnifiedAddressing, gpu.unifiedAddressing},
              {cudaDevAttrComputeCapabilityMajor, gpu.major},
              {cudaDevAttrComputeCapabilityMinor, gpu.minor},
              {cudaDevAttrStreamPrioritiesSupported, gpu.streamPrioritiesSupported},
              {cudaDevAttrGlobalL1CacheSupported, gpu.globalL1CacheSupported},
              {cudaDevAttrLocalL1CacheSupported, gpu.localL1CacheSupported},
              {cudaDevAttrMaxSharedMemoryPerMultiprocessor, gpu.sharedMemPerMultiprocessor},
              {cudaDevAttrMaxRegistersPerMultiprocessor, gpu.regsPerMultiprocessor},
              {cudaDevAttrManagedMemory, gpu.managedMemory},
              {cudaDevAttrConcurrentManagedAccess, gpu.concurrentManagedAccess},
              {cudaDevAttrComputePreemptionSupported, gpu.computePreemptionSupported},
              {cudaDevAttrCanUseHostPointerForRegisteredMem, gpu.canUseHostPointerForRegisteredMem},
              {cudaDevAttrCooperativeLaunch, gpu.cooperativeLaunch},
              {cudaDevAttrMaxSharedMemoryPerBlockOptin, gpu.sharedMemPerBlockOptin},
              {cudaDevAttrHostRegisterSupported, gpu.hostRegisterSupported},
              {cudaDevAttrMaxBlocksPerMultiprocessor, gpu.maxBlocksPerMultiProcessor},
              {cudaDevAttrMaxPersistingL2CacheSize, gpu.persistingL2CacheMaxSize},
              {cudaDevAttrMaxAccessPolicyWindowSize, gpu.accessPolicyMaxWindowSize},
              {cudaDevAttrReservedSharedMemoryPerBlock, gpu.reservedSharedMemPerBlock},
              {cudaDevAttrMemoryPoolsSupported, gpu.memoryPoolsSupported},
              {cudaDevAttrClusterLaunch, gpu.clusterLaunch}});
  return all;
}

}  // namespace
}  // namespace warpbound::runtime

using namespace warpbound;
using namespace warpbound::runtime;

extern "C" {

cudaError_t cudaGetDeviceCount(int* count) {
  return enter_anyway([&](Runtime&) { at(count) = 1; });
}

cudaError_t cudaGetDevice(int* device) {
  return enter_anyway([&](Runtime&) { at(device) = 0; });
}

cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp*) { return cudaGetDevice(device); }

cudaError_t cudaSetDevice(int device) {
  return enter_anyway([&](Runtime&) { require_device(device); });
}

cudaError_t cudaInitDevice(int device, unsigned, unsigned) { return cudaSetDevice(device); }

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return enter_anyway([&](Runtime& runtime) {
    require_device(device);
    at(properties) = properties_of(runtime.device);
  });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return enter_anyway([&](Runtime& runtime) {
    static std::map<cudaDeviceAttr, std::int64_t> attributes = attributes_of(runtime.device);
    require_device(device);
    require(attribute > 0 && attribute < cudaDevAttrMax);
    at(value) = static_cast<int>(attributes[attribute]);
  });
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  return enter([&](Runtime&) {
    require_device(device | peer);
    at(can) = 0;
  });
}

cudaError_t cudaDriverGetVersion(int* version) {
  return enter_anyway([&](Runtime&) { at(version) = CUDART_VERSION; });
}

cudaError_t cudaRuntimeGetVersion(int* version) { return cudaDriverGetVersion(version); }

cudaError_t cudaDeviceSynchronize() {
  return enter([](Runtime& runtime) {
    check_device_wait(runtime);
    runtime.wait_for_all();
  });
}

// A module's variables keep their values.
cudaError_t cudaDeviceReset() {
  return enter_anyway([](Runtime& runtime) {
    runtime.device.synchronize();
    runtime.arrays = {};
    const std::map<Address, BufferPtr> buffers = runtime.device.memory().buffers();
    for (const auto& [address, buffer] : buffers) {
      if (!buffer->is_variable) runtime.device.free(buffer);
    }
    runtime.device.forget_fault();
    runtime.sticky_error = cudaSuccess;
  });
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return enter([&](Runtime&) { settings().flags = flags | cudaDeviceMapHost; });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return enter([&](Runtime&) { at(flags) = settings().flags; });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference) {
  return enter([&](Runtime&) { settings().cache = preference; });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* preference) {
  return enter([&](Runtime&) { at(preference) = settings().cache; });
}

cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* banks) {
  return enter([&](Runtime&) { at(banks) = cudaSharedMemBankSizeFourByte; });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return enter([&](Runtime& runtime) {
    if (limit == cudaLimitMallocHeapSize) {
      require(value > 0 && value <= static_cast<std::size_t>(runtime.device.memory().free_bytes()),
              cudaErrorMemoryAllocation);
      runtime.device.heap_bytes = static_cast<std::int64_t>(value);
      return;
    }
    require(settings().limits.contains(limit), cudaErrorUnsupportedLimit);
    settings().limits[limit] = value;
  });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return enter([&](Runtime& runtime) {
    require(limit == cudaLimitMallocHeapSize || settings().limits.contains(limit), cudaErrorUnsupportedLimit);
    at(value) = limit == cudaLimitMallocHeapSize ? runtime.device.heap_bytes : settings().limits[limit];
  });
}

// These change nothing on a GPU of today either, or nothing that is simulated.
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig) { return cudaSetDevice(0); }
cudaError_t cudaCtxResetPersistingL2Cache() { return cudaSetDevice(0); }
cudaError_t cudaProfilerStart() { return cudaSetDevice(0); }  // NOLINT(readability-identifier-naming)
cudaError_t cudaProfilerStop() { return cudaSetDevice(0); }   // NOLINT(readability-identifier-naming)
}
