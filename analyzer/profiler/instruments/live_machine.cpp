#include "analyzer/profiler/instruments/live_machine.hpp"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <ctime>
#include <map>
#include <thread>
#include <utility>

#include "analyzer/gpu/cupti/cupti.hpp"
#include "analyzer/gpu/cupti/program_metrics.hpp"
#include "analyzer/gpu/driver/cache_evictor.hpp"
#include "analyzer/gpu/driver/device.hpp"
#include "analyzer/gpu/driver/driver.hpp"
#include "analyzer/profiler/instruments/live_counters.hpp"
#include "analyzer/profiler/instruments/live_throttle.hpp"
#include "analyzer/profiler/instruments/own_calls.hpp"

namespace warpbound {
namespace {

struct CountedMetrics {
  MetricSet set;
  std::vector<std::string> left_out;
};

// Asking a GPU what it can count takes longer than counting, so the answer serves all recordings of the process.
const CountedMetrics& counted_metrics(CUcontext context, int gpu, const ProfileSettings& settings) {
  static std::mutex mutex;
  static std::map<std::tuple<int, bool, std::vector<std::string>>, CountedMetrics> known;
  const std::lock_guard lock(mutex);
  const std::tuple key(gpu, settings.replays(), settings.extra_metrics());
  if (const auto found = known.find(key); found != known.end()) {
    chip_name_of(gpu);  // CUPTI may have been finalised since.
    return found->second;
  }
  std::vector<std::string> left_out;
  MetricSet set = program_metrics(chip_of(context, gpu), settings.replays(), settings.extra_metrics(), left_out);
  return known.emplace(key, CountedMetrics{std::move(set), std::move(left_out)}).first->second;
}

// Reports point into it, and PyTorch may call it at any time.
PythonCallers& python_callers() {
  static auto* callers = new PythonCallers;
  return *callers;
}

class LiveInstruments : public Instruments {
 public:
  LiveInstruments(CUcontext context, const ProfileSettings& settings) : context_(context), settings_(settings) {
    WARPBOUND_CUDA(cuCtxGetDevice, &gpu_);
  }

  [[nodiscard]] int gpu() const override { return gpu_; }

  Resources resources_of(Handle function) override {
    CUfunction own = function_behind(function);
    return {attribute_of(own, CU_FUNC_ATTRIBUTE_NUM_REGS), attribute_of(own, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)};
  }

  Idleness await_idle(double timeout_s) override {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(timeout_s);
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

  // Tracing kernels as concurrent ones adds code to every block, which costs one with short blocks up to a tenth.
  // CUPTI allows one of the two kinds at a time.
  void time_alone(bool is_alone) override {
    CUpti_ActivityKind wanted = CUPTI_ACTIVITY_KIND_KERNEL;
    CUpti_ActivityKind present = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
    if (!is_alone) std::swap(wanted, present);
    WARPBOUND_CUPTI_RESULT(cuptiActivityDisable, present);
    if (WARPBOUND_CUPTI_RESULT(cuptiActivityEnable, wanted) != CUPTI_SUCCESS)
      WARPBOUND_CUPTI_RESULT(cuptiActivityEnable, present);
  }

  void flush_l2() override {
    if (!evictor_) evictor_.emplace(attributes_of(gpu_));
    evictor_->flush_l2(nullptr);
    WARPBOUND_CUDA(cuStreamSynchronize, nullptr);
  }

  void prepare_passes(std::size_t launches_per_pass) override {
    const Owner<CUcontext> current = make_current(context_);
    if (counted_ == nullptr) counted_ = &counted_metrics(context_, gpu_, settings_);
    if (!prepared_) prepared_ = make_live_pass_counter(context_, counted_->set, settings_.replays(), launches_per_pass);
  }

  void forget_passes() override { prepared_.reset(); }

  std::unique_ptr<PassCounter> make_pass_counter(std::vector<std::string>& notes) override {
    notes = counted_->left_out;
    return std::move(prepared_);
  }

  std::unique_ptr<LaunchThrottle> make_throttle(std::vector<std::string>& notes) override {
    return make_live_throttle(gpu_, notes);
  }

  std::unique_ptr<UnitSampler> make_unit_sampler(std::vector<std::string>& notes) override {
    const Owner<CUcontext> current = make_current(context_);
    if (!sampled_) sampled_.emplace(chip_name_of(gpu_));
    if (auto note = sampled_->gaps()) notes.push_back(std::move(*note));
    return make_live_unit_sampler(context_, gpu_, *sampled_);
  }

  std::unique_ptr<StallSampler> make_stall_sampler() override { return make_live_stall_sampler(context_); }

 private:
  CUcontext context_;
  const ProfileSettings& settings_;
  int gpu_ = 0;
  Owner<CUevent> idle_ = make_event();
  std::map<CUstream, Owner<CUevent>> collectives_;
  std::optional<SampleSet> sampled_;
  const CountedMetrics* counted_ = nullptr;
  std::optional<CacheEvictor> evictor_;
  std::unique_ptr<PassCounter> prepared_;
};

class PeriodicThread : public PeriodicTask {
 public:
  explicit PeriodicThread(std::function<std::int64_t()> round)
      : round_(std::move(round)), thread_(start_own_thread([this] { run(); })) {}

  ~PeriodicThread() override {
    is_over_ = true;
    PeriodicThread::wake();
    thread_.join();
  }

  void wake() override {
    const std::lock_guard lock(mutex_);
    is_woken_ = true;
    wake_signal_.notify_one();
  }

 private:
  void run() {
    const OwnCalls own;
    // Otherwise what CUPTI allocates here would break a capture on any other thread.
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    WARPBOUND_CUDA_RESULT(cuThreadExchangeStreamCaptureMode, &mode);
    while (!is_over_) {
      const std::chrono::nanoseconds pause(round_());
      std::unique_lock lock(mutex_);
      wake_signal_.wait_for(lock, pause, [this] { return std::exchange(is_woken_, false); });
    }
  }

  std::function<std::int64_t()> round_;
  std::mutex mutex_;
  std::condition_variable wake_signal_;
  bool is_woken_ = false;
  std::atomic<bool> is_over_ = false;
  std::thread thread_;
};

}  // namespace

std::uint64_t wall_clock_ns() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

std::int64_t LiveMachine::now_ns() { return static_cast<std::int64_t>(wall_clock_ns()); }

std::unique_ptr<Instruments> LiveMachine::instruments_for(Handle context) {
  return std::make_unique<LiveInstruments>(static_cast<CUcontext>(context), settings_);
}

void LiveMachine::within(Handle context, const std::function<void()>& work) {
  const Owner<CUcontext> current = make_current(static_cast<CUcontext>(context));
  work();
}

double LiveMachine::processor_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

// The record of a replayed launch is never completed, and would hold up all others.
void LiveMachine::flush_records() {
  WARPBOUND_CUPTI_RESULT(cuptiActivityFlushAll, settings_.replays() ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
}

void LiveMachine::trace(bool is_on) {
  for (const CUpti_ActivityKind kind : kTracedKinds)
    is_on ? WARPBOUND_CUPTI_RESULT(cuptiActivityEnable, kind) : WARPBOUND_CUPTI_RESULT(cuptiActivityDisable, kind);
}

Origin LiveMachine::origin() { return python_callers().origin(); }

void LiveMachine::watch_operators(bool is_on) { python_callers().watch_operators(is_on); }

std::vector<std::string> LiveMachine::notes() { return python_callers().notes(); }

std::unique_ptr<PeriodicTask> LiveMachine::repeat(std::function<std::int64_t()> round) {
  return std::make_unique<PeriodicThread>(std::move(round));
}

}  // namespace warpbound
