#include "analyzer/instruments/live_machine.hpp"

#include <chrono>
#include <map>
#include <thread>

#include "analyzer/cupti/cupti.hpp"
#include "analyzer/cupti/pass_cycle.hpp"
#include "analyzer/cupti/program_metrics.hpp"
#include "analyzer/driver/driver.hpp"
#include "models/program/pass_scheduler.hpp"

namespace warpbound {
namespace {

class LiveInstruments : public Instruments {
 public:
  LiveInstruments(CUcontext context, const ProfileSettings& settings) : context_(context), settings_(settings) {
    WARPBOUND_CUDA(cuCtxGetDevice, &gpu_);
  }

  [[nodiscard]] int gpu() const override { return gpu_; }

  Resources resources_of(Handle function) override {
    // A launch call takes a context's function or a library's kernel alike.
    const auto attribute = [&](CUfunction_attribute which) {
      int value = 0;
      const bool known =
          WARPBOUND_CUDA_RESULT(cuFuncGetAttribute, &value, which, static_cast<CUfunction>(function)) == CUDA_SUCCESS ||
          WARPBOUND_CUDA_RESULT(cuKernelGetAttribute, &value, which, static_cast<CUkernel>(function), gpu_) ==
              CUDA_SUCCESS;
      return known ? std::optional(value) : std::nullopt;
    };
    return {attribute(CU_FUNC_ATTRIBUTE_NUM_REGS), attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)};
  }

  Idleness await_idle(double patience_s) override {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(patience_s);
    if (WARPBOUND_CUDA_RESULT(cuCtxRecordEvent, context_, idle_.get()) != CUDA_SUCCESS) return Idleness::unknown;
    CUresult state = CUDA_ERROR_NOT_READY;
    while ((state = WARPBOUND_CUDA_RESULT(cuEventQuery, idle_.get())) == CUDA_ERROR_NOT_READY &&
           std::chrono::steady_clock::now() < deadline)
      std::this_thread::yield();
    return state == CUDA_SUCCESS ? Idleness::idle : state == CUDA_ERROR_NOT_READY ? Idleness::busy : Idleness::unknown;
  }

  void mark_collective(Handle handle) override {
    constexpr std::size_t most_streams = 1024;
    if (collectives_.size() > most_streams) collective_is_running();
    auto* const stream = static_cast<CUstream>(handle);
    WARPBOUND_CUDA_RESULT(cuEventRecord, collectives_.try_emplace(stream, make_event()).first->second.get(), stream);
  }

  bool collective_is_running() override {
    std::erase_if(collectives_, [](const auto& entry) {
      return WARPBOUND_CUDA_RESULT(cuEventQuery, entry.second.get()) != CUDA_ERROR_NOT_READY;
    });
    return !collectives_.empty();
  }

  int prepare_passes(std::vector<std::string>& notes) override {
    metrics_ = program_metrics(chip_of(context_, gpu_), settings_.replay, settings_.metrics, notes);
    return static_cast<int>(metrics_->passes());
  }

  void open_pass(int pass) override {
    if (!passes_) {
      passes_.emplace(context_, *metrics_, settings_.replay ? Ranges::each_kernel_replayed : Ranges::marked,
                      settings_.replay ? 1 : PassScheduler::kLaunchesPerPass);
    }
    passes_->open(pass);
  }

  void begin_range() override { passes_->begin_range(); }
  void end_range() override { passes_->end_range(); }
  std::vector<Readings> close_pass() override { return passes_->close(); }

 private:
  CUcontext context_;
  const ProfileSettings& settings_;
  int gpu_ = 0;
  Owner<CUevent> idle_ = make_event();
  std::map<CUstream, Owner<CUevent>> collectives_;
  std::optional<MetricSet> metrics_;
  std::optional<PassCycle> passes_;
};

}  // namespace

std::int64_t LiveMachine::now_ns() {
  std::uint64_t now = 0;
  WARPBOUND_CUPTI_RESULT(cuptiGetTimestamp, &now);
  return static_cast<std::int64_t>(now);
}

std::unique_ptr<Instruments> LiveMachine::instruments_for(Handle context) {
  return std::make_unique<LiveInstruments>(static_cast<CUcontext>(context), settings_);
}

void LiveMachine::within(Handle context, const std::function<void()>& work) {
  auto* pushed = static_cast<CUcontext>(context);
  WARPBOUND_CUDA(cuCtxPushCurrent, pushed);
  const Owner<CUcontext*> current(&pushed, WARPBOUND_LOADED(driver(), cuCtxPopCurrent));
  work();
}

}  // namespace warpbound
