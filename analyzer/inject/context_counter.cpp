#include "analyzer/inject/context_counter.hpp"

#include <thread>

#include "analyzer/cupti/program_metrics.hpp"
#include "analyzer/inject/activity.hpp"
#include "models/errors.hpp"
#include "models/strings.hpp"

namespace warpbound {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

int current_gpu() {
  int gpu = 0;
  WARPBOUND_CUDA(cuCtxGetDevice, &gpu);
  return gpu;
}

// A launch call takes a context's function or a library's kernel alike.
std::optional<int> attribute_of(CUfunction function, CUfunction_attribute which, int gpu) {
  int value = 0;
  const bool known = WARPBOUND_CUDA_RESULT(cuFuncGetAttribute, &value, which, function) == CUDA_SUCCESS ||
                     WARPBOUND_CUDA_RESULT(cuKernelGetAttribute, &value, which, reinterpret_cast<CUkernel>(function),
                                           gpu) == CUDA_SUCCESS;
  return known ? std::optional(value) : std::nullopt;
}

}  // namespace

// Time that the profiler keeps the program waiting.
class ContextCounter::Pause {
 public:
  explicit Pause(ContextCounter& owner) : owner_(owner) {}
  Pause(const Pause&) = delete;
  Pause& operator=(const Pause&) = delete;
  ~Pause() {
    // The margin covers the GPU's wait for the program's next launch, whose queue was emptied.
    constexpr std::int64_t margin_ns = 100'000;
    const std::int64_t end_ns = activity_clock_ns();
    owner_.ledger_.add_pause(owner_.gpu_, start_ns_, end_ns + margin_ns);
    if (!is_setting_up_) owner_.spent_s_ += static_cast<double>(end_ns - start_ns_) / 1e9;
  }

 private:
  ContextCounter& owner_;
  bool is_setting_up_ = !owner_.passes_;  // That is paid once, however little is counted, so it is not charged.
  std::int64_t start_ns_ = activity_clock_ns();
};

ContextCounter::ContextCounter(CUcontext context, const ProfileSettings& settings, Ledger& ledger)
    : context_(context),
      settings_(settings),
      ledger_(ledger),
      gpu_(current_gpu()),
      metrics_(choose_metrics()),

      // One more than there are: the first is counted again at the end, because a first launch is cold.
      scheduler_(settings.replay ? 1 : static_cast<int>(metrics_.passes()) + 1),
      idle_(make_event()) {}

MetricSet ContextCounter::choose_metrics() {
  const Pause pause(*this);
  std::vector<std::string> notes;
  MetricSet metrics = program_metrics(chip_of(context_, gpu_), settings_.replay, settings_.metrics, notes);
  for (const std::string& note : notes) ledger_.add_note(note);
  return metrics;
}

void ContextCounter::open(int pass) {
  if (!passes_) {
    passes_.emplace(context_, metrics_, settings_.replay ? Ranges::each_kernel_replayed : Ranges::marked,
                    settings_.replay ? 1 : PassScheduler::kLaunchesPerPass);
  }
  passes_->open(pass % static_cast<int>(metrics_.passes()));
  is_open_ = true;
  scheduler_.opened(pass);
}

void ContextCounter::close() {
  if (!std::exchange(is_open_, false)) return;
  const Pause pause(*this);
  scheduler_.closed();
  const auto keys = std::exchange(counted_, {});
  std::vector<Readings> ranges = passes_->close();
  if (keys.empty()) return;
  if (ranges.size() != keys.size()) {
    ledger_.add_note(
        concat("CUPTI returned ", ranges.size(), " ranges for ", keys.size(), " launches, so they were not used."));
    return;
  }
  if (settings_.replay) {  // A replayed launch leaves no record of its own.
    replayed_.time_us = ranges.front().counters.or_zero(Counter::duration_us);
    const std::int64_t now_ns = activity_clock_ns();
    ledger_.add_launch(replayed_, keys.front().second, now_ns - std::llround(1000 * replayed_.time_us), now_ns);
  }
  for (std::size_t range = 0; range < keys.size(); ++range)
    ledger_.add_readings(keys[range].first, keys[range].second, std::move(ranges[range]));
}

void ContextCounter::note_collective(CUstream stream) {
  constexpr std::size_t most_streams = 1024;
  if (collectives_.size() > most_streams) collective_is_running();
  WARPBOUND_CUDA_RESULT(cuEventRecord, collectives_.try_emplace(stream, make_event()).first->second.get(), stream);
}

bool ContextCounter::collective_is_running() {
  std::erase_if(collectives_, [](const auto& entry) {
    return WARPBOUND_CUDA_RESULT(cuEventQuery, entry.second.get()) != CUDA_ERROR_NOT_READY;
  });
  return !collectives_.empty();
}

// Polls with a deadline rather than synchronising: a running kernel may be waiting for the very launch that is held up.
bool ContextCounter::becomes_idle() {
  constexpr double least_patience_s = 0.25;
  constexpr double launches_of_patience = 4;
  constexpr auto back_off = std::chrono::seconds(5);
  const Clock::time_point start = Clock::now();
  if (WARPBOUND_CUDA_RESULT(cuCtxRecordEvent, context_, idle_.get()) != CUDA_SUCCESS) return false;
  const double patience_s = least_patience_s + launches_of_patience * ledger_.longest_us() / 1e6;
  CUresult state = CUDA_ERROR_NOT_READY;
  while ((state = WARPBOUND_CUDA_RESULT(cuEventQuery, idle_.get())) == CUDA_ERROR_NOT_READY &&
         seconds_since(start) < patience_s)
    std::this_thread::yield();
  if (state == CUDA_ERROR_NOT_READY) resume_at_ = Clock::now() + back_off;
  return state == CUDA_SUCCESS;
}

bool ContextCounter::before_launch(const LaunchRecord& launch, CUfunction function, std::uint32_t call) {
  const GroupKey key = key_of(launch);
  PassScheduler::Moment moment = ledger_.moment_of(key);
  if (const auto found = estimates_.find(key); found != estimates_.end()) {
    moment.kernel_us = std::max(moment.kernel_us, found->second.total_us += found->second.launch_us);
  }
  moment.elapsed_s = seconds_since(began_);
  moment.spent_s = settings_.replay ? 0 : spent_s_;
  const PassScheduler::Step step = scheduler_.plan(key, moment);
  if (!step.close && !step.count) return false;
  if (Clock::now() < resume_at_ || collective_is_running() || !becomes_idle()) return false;
  if (step.close) close();
  if (!step.count) return false;

  const Pause pause(*this);
  if (step.open) open(*step.open);
  if (settings_.replay) {
    replayed_ = launch;
    replayed_.registers = attribute_of(function, CU_FUNC_ATTRIBUTE_NUM_REGS, gpu_);
    replayed_.static_shared_bytes = attribute_of(function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, gpu_);
  } else {
    passes_->begin_range();
  }
  scheduler_.counted(key);
  counted_.emplace_back(key, call);
  ledger_.mark_counted(call);
  launched_ = Clock::now();
  return true;
}

void ContextCounter::after_launch() {
  if (settings_.replay) {
    close();
    return;
  }

  becomes_idle();
  constexpr double waking_us = 100;  // The wait includes CUPTI's own set-up of the range.
  estimates_[counted_.back().first].launch_us = std::max(0.0, 1e6 * seconds_since(launched_) - waking_us);
  const Pause pause(*this);
  passes_->end_range();
}

}  // namespace warpbound
