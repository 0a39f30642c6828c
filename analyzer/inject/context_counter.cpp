#include "analyzer/inject/context_counter.hpp"

#include <thread>

#include "analyzer/inject/activity.hpp"
#include "models/errors.hpp"
#include "models/strings.hpp"

namespace warpbound {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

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
    owner_.spent_s_ += static_cast<double>(end_ns - start_ns_) / 1e9;
  }

 private:
  ContextCounter& owner_;
  std::int64_t start_ns_ = activity_clock_ns();
};

ContextCounter::ContextCounter(CUcontext context, const ProfileSettings& settings, Ledger& ledger)
    : context_(context), settings_(settings), ledger_(ledger), scheduler_(pass_count()), idle_(make_event()) {
  WARPBOUND_CUDA(cuCtxGetDevice, &gpu_);
  {
    const Pause pause(*this);
    chip_ = chip_of(context, gpu_);
  }
  spent_s_ = 0;  // Setting up is paid once, however little is counted.
}

int ContextCounter::pass_count() const {
  return settings_.replay ? 1 : static_cast<int>(single_passes().size() + settings_.metrics.size());
}

const MetricSet& ContextCounter::metrics_of(int pass) {
  if (const auto found = metrics_.find(pass); found != metrics_.end()) return found->second;
  const auto make = [&] {
    if (settings_.replay) return MetricSet(chip_, counters_of({Tier::essential, Tier::detailed}), settings_.metrics);
    // The metrics that the user asked for come straight after the first pass, so that short programs get them too.
    const auto extras = static_cast<int>(settings_.metrics.size());
    if (pass == 0 || pass > extras) return single_pass_of(chip_, single_passes().at(pass == 0 ? 0 : pass - extras));
    MetricSet metric(chip_, {}, {settings_.metrics[pass - 1]});
    if (metric.passes() > 1)
      throw InputError(
          concat(settings_.metrics[pass - 1], " takes ", metric.passes(), " passes, so it needs --replay"));
    return metric;
  };
  try {
    return metrics_.emplace(pass, make()).first->second;
  } catch (const InputError& error) {
    ledger_.add_note(concat("A metric was left out: ", error.what(), "."));
    const auto counters =
        settings_.replay ? counters_of({Tier::essential, Tier::detailed}) : std::vector{Counter::duration_us};
    return metrics_.try_emplace(pass, chip_, counters).first->second;
  }
}

void ContextCounter::open(int pass) {
  const Clock::time_point start = Clock::now();
  const bool is_first = metrics_.empty();
  profiler_.emplace(context_);  // A new one each time: one that has counted keeps its first metrics.
  profiler_->configure(metrics_of(pass), settings_.replay ? Ranges::each_kernel_replayed : Ranges::marked,
                       settings_.replay ? 1 : PassScheduler::kLaunchesPerPass);
  profiler_->start();
  is_open_ = true;
  scheduler_.opened(pass);
  if (is_first) spent_s_ -= seconds_since(start);  // Most of it is setting up, too.
}

void ContextCounter::close() {
  if (!std::exchange(is_open_, false)) return;
  const Pause pause(*this);
  scheduler_.closed();
  const auto keys = std::exchange(counted_, {});
  profiler_->stop();
  if (keys.empty()) return;
  std::vector<Readings> ranges = profiler_->results();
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
    profiler_->push(std::to_string(counted_.size()));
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
  profiler_->pop();
}

}  // namespace warpbound
