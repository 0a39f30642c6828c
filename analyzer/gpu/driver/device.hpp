#pragma once

#include "analyzer/gpu/driver/driver.hpp"
#include "models/data/device_profile.hpp"

namespace warpbound {

DeviceAttributes attributes_of(CUdevice device);

// Null unless it is in use.
CUcontext primary_context_of(CUdevice device);
// How many have a primary context that is in use.
int gpus_in_use();
// Waits for the work in every GPU's primary context.
void await_all_gpus();

// One GPU, with its primary context made current for the life of the process.
class Device {
 public:
  explicit Device(int ordinal);

  [[nodiscard]] CUdevice handle() const { return handle_; }
  [[nodiscard]] CUcontext context() const { return context_; }
  [[nodiscard]] const DeviceAttributes& attributes() const { return attributes_; }

 private:
  CUdevice handle_ = 0;
  CUcontext context_ = nullptr;
  DeviceAttributes attributes_;
};

// A stream whose kernels run on only some of the SMs. It is private to this process.
class SmPartition {
 public:
  SmPartition(CUdevice device, int least_sms, bool keep_clusters);

  [[nodiscard]] CUstream stream() const { return stream_.get(); }
  [[nodiscard]] int sms() const { return sms_; }

 private:
  Owner<CUgreenCtx> context_{nullptr, nullptr};
  Owner<CUstream> stream_{nullptr, nullptr};
  int sms_ = 0;
};

}  // namespace warpbound
