#include "analyzer/profiler/instruments/live_throttle.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <span>
#include <utility>

#include "analyzer/gpu/driver/device.hpp"
#include "analyzer/gpu/driver/resident_counter.hpp"
#include "models/base/errors.hpp"
#include "models/base/strings.hpp"

namespace warpbound {
namespace {

constexpr CUfunction_attribute kSharedLimit = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
constexpr CUfunction_attribute kCarveout = CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT;

// A partition belongs to the primary context, where another context's launch must never run.
bool is_primary_context_current(CUdevice gpu) {
  CUcontext current = nullptr;
  WARPBOUND_CUDA(cuCtxGetCurrent, &current);
  return current == primary_context_of(gpu);
}

// The driver does not give all of a partition's memory back, so they are made once and serve every recording.
const std::vector<SmPartition>& partitions_of_primary_context(CUdevice gpu, int all_sms) {
  static std::mutex mutex;
  static std::map<unsigned long long, std::vector<SmPartition>> by_context;
  unsigned long long context = 0;  // A reset of the GPU keeps the handle, but not this.
  WARPBOUND_CUDA(cuCtxGetId, nullptr, &context);
  const std::lock_guard lock(mutex);
  if (const auto found = by_context.find(context); found != by_context.end()) return found->second;
  std::vector<SmPartition> partitions;
  for (const int wanted : sm_ladder(all_sms)) {
    SmPartition partition(gpu, wanted, false);
    if (partition.sms() < all_sms) partitions.push_back(std::move(partition));
  }
  return by_context[context] = std::move(partitions);
}

class LiveThrottle : public LaunchThrottle {
 public:
  LiveThrottle(CUdevice gpu, std::vector<std::string>& notes)
      : device_(gpu), gpu_(attributes_of(gpu)), architecture_(architecture_named(concat("sm_", gpu_.capability))) {
    try {
      if (!is_primary_context_current(gpu))
        throw MachineError("the program has a context of its own, which cannot be given a part of them");
      partitions_ = partitions_of_primary_context(gpu, gpu_.sm_count);
    } catch (const Error& error) {
      notes.push_back(concat("The experiment with fewer SMs was refused: ", error.what(), "."));
    }
  }

  [[nodiscard]] const Architecture& architecture() const override { return architecture_; }
  [[nodiscard]] int sms() const override { return gpu_.sm_count; }

  [[nodiscard]] std::vector<int> partitions() const override {
    std::vector<int> sizes(partitions_.size());
    std::transform(partitions_.begin(), partitions_.end(), sizes.begin(), std::mem_fn(&SmPartition::sms));
    return sizes;
  }

  LaunchFacts facts_of(const LaunchCall& call) override {
    CUfunction function = function_behind(call.function);
    LaunchFacts facts{.static_shared_bytes = attribute_of(function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES),
                      .is_clustered = attribute_of(function, CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET) != 0 ||
                                      attribute_of(function, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH) != 0,
                      .registers = attribute_of(function, CU_FUNC_ATTRIBUTE_NUM_REGS)};
    // The driver's calculator knows only the function's carveout.
    if (call.carveout_percent) change(call.function, kCarveout, *call.carveout_percent);
    if (const int percent = attribute_of(function, kCarveout); percent >= 0) facts.carveout_percent = percent;
    const CUresult result =
        WARPBOUND_CUDA_RESULT(cuOccupancyMaxActiveBlocksPerMultiprocessor, &facts.resident_blocks, function,
                              static_cast<int>(volume(call.launch.block)), call.launch.dynamic_shared_bytes);
    restore(call);
    check_cuda(result, "cuOccupancyMaxActiveBlocksPerMultiprocessor");
    return facts;
  }

  bool has_own_partition(Handle stream) override {
    CUgreenCtx owner = nullptr;
    WARPBOUND_CUDA(cuStreamGetGreenCtx, static_cast<CUstream>(stream), &owner);
    return owner != nullptr;
  }

  int count_resident(int threads, std::int64_t shared_bytes, int carveout_percent) override {
    if (!residents_) residents_.emplace(gpu_);
    return residents_->count(threads, shared_bytes, carveout_percent);
  }

  LaunchOverride pad(const LaunchCall& call, const Padding& padding) override {
    try {
      const int limit = attribute_of(function_behind(call.function), kSharedLimit);
      if (padding.dynamic_shared_bytes > limit)
        change(call.function, kSharedLimit, static_cast<int>(padding.dynamic_shared_bytes));
      change(call.function, kCarveout, padding.carveout_percent);
    } catch (const Error&) {
      restore(call);
      throw;
    }
    return {padding.dynamic_shared_bytes, call.stream};
  }

  LaunchOverride confine(const LaunchCall& call, int sms) override {
    CUstream confined = std::find_if(partitions_.begin(), partitions_.end(), [&](const SmPartition& each) {
                          return each.sms() == sms;
                        })->stream();
    order(static_cast<CUstream>(call.stream), confined, before_);
    confined_ = confined;
    return {call.launch.dynamic_shared_bytes, confined};
  }

  void restore(const LaunchCall& call) override {
    const std::vector<std::function<void()>> undo = std::exchange(undo_, {});
    std::for_each(undo.rbegin(), undo.rend(), [](const auto& step) { step(); });
    CUstream confined = std::exchange(confined_, nullptr);
    if (confined == nullptr) return;
    try {
      order(confined, static_cast<CUstream>(call.stream), after_);
    } catch (const Error&) {
      WARPBOUND_CUDA_RESULT(cuStreamSynchronize, confined);  // The program's order must hold, whatever it costs.
      throw;
    }
  }

 private:
  // A value that is set on a CUfunction overrides its CUkernel's permanently, so the CUkernel is tried first.
  void change(Handle handle, CUfunction_attribute which, int value) {
    CUfunction function = function_behind(handle);
    if (function != handle) {
      auto* const kernel = static_cast<CUkernel>(handle);
      int before = 0;
      WARPBOUND_CUDA(cuKernelGetAttribute, &before, which, kernel, device_);
      WARPBOUND_CUDA(cuKernelSetAttribute, which, value, kernel, device_);
      undo_.emplace_back([=, this] { WARPBOUND_CUDA_RESULT(cuKernelSetAttribute, which, before, kernel, device_); });
    }
    const int before = attribute_of(function, which);
    if (before == value) return;
    WARPBOUND_CUDA(cuFuncSetAttribute, function, which, value);
    undo_.emplace_back([=] { WARPBOUND_CUDA_RESULT(cuFuncSetAttribute, function, which, before); });
  }

  static void order(CUstream first, CUstream second, const Owner<CUevent>& event) {
    WARPBOUND_CUDA(cuEventRecord, event.get(), first);
    WARPBOUND_CUDA(cuStreamWaitEvent, second, event.get(), 0);
  }

  const CUdevice device_;
  const DeviceAttributes gpu_;
  const Architecture& architecture_;
  std::span<const SmPartition> partitions_;
  Owner<CUevent> before_ = make_event();
  Owner<CUevent> after_ = make_event();
  std::optional<ResidentCounter> residents_;
  std::vector<std::function<void()>> undo_;
  CUstream confined_ = nullptr;
};

}  // namespace

std::unique_ptr<LaunchThrottle> make_live_throttle(CUdevice gpu, std::vector<std::string>& notes) {
  return std::make_unique<LiveThrottle>(gpu, notes);
}

CUfunction function_behind(Handle handle) {
  auto* function = static_cast<CUfunction>(handle);
  CUmodule module = nullptr;
  if (WARPBOUND_CUDA_RESULT(cuFuncGetModule, &module, function) != CUDA_SUCCESS)
    WARPBOUND_CUDA(cuKernelGetFunction, &function, static_cast<CUkernel>(handle));
  return function;
}

int attribute_of(CUfunction function, CUfunction_attribute which) {
  int value = 0;
  WARPBOUND_CUDA(cuFuncGetAttribute, &value, which, function);
  return value;
}

}  // namespace warpbound
