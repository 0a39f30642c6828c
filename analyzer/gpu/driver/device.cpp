#include "analyzer/gpu/driver/device.hpp"

#include <array>

#include "models/base/errors.hpp"
#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"

namespace warpbound {

DeviceAttributes attributes_of(CUdevice device) {
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    WARPBOUND_CUDA(cuDeviceGetAttribute, &value, which, device);
    return value;
  };
  std::array<char, 256> name{};
  WARPBOUND_CUDA(cuDeviceGetName, name.data(), name.size(), device);
  CUuuid uuid{};
  WARPBOUND_CUDA(cuDeviceGetUuid_v2, &uuid, device);
  std::size_t memory_bytes = 0;
  WARPBOUND_CUDA(cuDeviceTotalMem, &memory_bytes, device);
  int driver_version = 0;
  WARPBOUND_CUDA(cuDriverGetVersion, &driver_version);

  DeviceAttributes attributes{.display_name = name.data(),
                              .capability = 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                                            attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
                              .sm_count = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
                              .sm_clock_mhz = attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE) / 1000.0,
                              .memory_clock_mhz = attribute(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) / 1000.0,
                              .memory_bus_bits = attribute(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH),
                              .l2_bytes = attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE),
                              .memory_bytes = static_cast<std::int64_t>(memory_bytes),
                              .driver_version = driver_version,
                              .integrated = attribute(CU_DEVICE_ATTRIBUTE_INTEGRATED) != 0};
  constexpr std::string_view hex = "0123456789abcdef";
  for (const unsigned char byte : uuid.bytes) attributes.uuid += {hex[byte >> 4], hex[byte & 15]};
  return attributes;
}

CUcontext primary_context_of(CUdevice device) {
  unsigned flags = 0;
  int is_active = 0;
  WARPBOUND_CUDA(cuDevicePrimaryCtxGetState, device, &flags, &is_active);
  if (is_active == 0) return nullptr;
  CUcontext primary = nullptr;
  WARPBOUND_CUDA(cuDevicePrimaryCtxRetain, &primary, device);
  WARPBOUND_CUDA(cuDevicePrimaryCtxRelease, device);
  return primary;
}

int gpus_in_use() {
  int count = 0;
  WARPBOUND_CUDA(cuDeviceGetCount, &count);
  int in_use = 0;
  for (CUdevice device = 0; device < count; ++device) in_use += primary_context_of(device) != nullptr ? 1 : 0;
  return in_use;
}

void await_all_gpus() {
  int count = 0;
  WARPBOUND_CUDA(cuDeviceGetCount, &count);
  for (CUdevice device = 0; device < count; ++device) {
    CUcontext primary = primary_context_of(device);
    if (primary == nullptr) continue;
    const Owner<CUcontext> current = make_current(primary);
    check_cuda(WARPBOUND_LOADED(driver(), cuCtxSynchronize)(), "cuCtxSynchronize");
  }
}

Device::Device(int ordinal) {
  WARPBOUND_CUDA(cuInit, 0);
  int count = 0;
  WARPBOUND_CUDA(cuDeviceGetCount, &count);
  if (ordinal >= count)
    throw MachineError(concat("there is no GPU ", ordinal, ": the driver finds ", plural(count, "GPU")));
  WARPBOUND_CUDA(cuDeviceGet, &handle_, ordinal);
  WARPBOUND_CUDA(cuDevicePrimaryCtxRetain, &context_, handle_);
  WARPBOUND_CUDA(cuCtxSetCurrent, context_);
  attributes_ = attributes_of(handle_);
}

SmPartition::SmPartition(CUdevice device, int least_sms, bool keep_clusters) {
  CUdevResource all{};
  WARPBOUND_CUDA(cuDeviceGetDevResource, device, &all, CU_DEV_RESOURCE_TYPE_SM);
  CUdevResource part{};
  unsigned groups = 1;
  WARPBOUND_CUDA(cuDevSmResourceSplitByCount, &part, &groups, &all, nullptr,
                 keep_clusters ? 0 : CU_DEV_SM_RESOURCE_SPLIT_IGNORE_SM_COSCHEDULING, least_sms);
  if (groups == 0) throw MachineError("the driver cannot set a part of the SMs aside");
  sms_ = static_cast<int>(part.sm.smCount);

  CUdevResourceDesc description = nullptr;
  WARPBOUND_CUDA(cuDevResourceGenerateDesc, &description, &part, 1);
  CUgreenCtx context = nullptr;
  WARPBOUND_CUDA(cuGreenCtxCreate, &context, description, device, CU_GREEN_CTX_DEFAULT_STREAM);
  context_ = {context, WARPBOUND_LOADED(driver(), cuGreenCtxDestroy)};
  CUstream stream = nullptr;
  WARPBOUND_CUDA(cuGreenCtxStreamCreate, &stream, context, CU_STREAM_NON_BLOCKING, 0);
  stream_ = {stream, WARPBOUND_LOADED(driver(), cuStreamDestroy)};
}

}  // namespace warpbound
