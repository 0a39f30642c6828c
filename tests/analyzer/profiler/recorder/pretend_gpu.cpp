#include "tests/analyzer/profiler/recorder/pretend_gpu.hpp"

#include <algorithm>
#include <utility>

#include "models/base/errors.hpp"

namespace warpbound {
namespace {

constexpr std::int64_t kPretendCallNs = 20'000;
constexpr std::int64_t kPretendIntervalNs = 8000;
constexpr double kPretendBytesPerNs = 3350;

int fewer_sms_stream = 0;

Counters counters_of(const PretendKernel* kernel, std::int64_t time_ns) {
  Counters counters;
  counters[Counter::dram_busy] = kernel != nullptr ? kernel->dram_busy : 0;
  counters[Counter::dram_bytes_read] =
      counters.or_zero(Counter::dram_busy) * kPretendBytesPerNs * static_cast<double>(time_ns);
  return counters;
}

}  // namespace

// The counters serve one user at a time.
class PretendGpu::Claim {
 public:
  Claim(bool& is_taken, bool is_refused) : is_taken_(is_taken) {
    if (is_refused) throw MachineError("this user may not read GPU counters");
    if (std::exchange(is_taken, true)) throw MachineError("the counters are busy");
  }
  ~Claim() { is_taken_ = false; }
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;

 private:
  bool& is_taken_;
};

class PretendGpu::Passes : public PassCounter {
 public:
  explicit Passes(PretendGpu& gpu) : gpu_(gpu), claim_(gpu.are_counters_taken_, gpu.faults.refuses_counting) {}

  [[nodiscard]] int passes() const override { return kPasses; }
  void open(int pass) override { pass_ = pass; }
  void begin_range() override { gpu_.is_in_range_ = true; }
  void end_range() override {
    gpu_.is_in_range_ = false;
    const PretendKernel* kernel = gpu_.runs.back().kernel;
    Counters& counters =
        ranges_.emplace_back(Readings{pass_ == 0 ? counters_of(kernel, kernel->time_ns) : Counters{}}).counters;
    counters[Counter::duration_us] = static_cast<double>(kernel->time_ns) / 1000;
    if (pass_ == kPasses - 1) counters[Counter::stall_memory] = 1;
  }
  std::vector<Readings> close() override { return std::exchange(ranges_, {}); }

 private:
  PretendGpu& gpu_;
  Claim claim_;
  int pass_ = 0;
  std::vector<Readings> ranges_;
};

class PretendGpu::Units : public UnitSampler {
 public:
  explicit Units(PretendGpu& gpu) : gpu_(gpu), claim_(gpu.are_counters_taken_, gpu.faults.refuses_sampling) {}

  void start() override {
    if (!samples_.empty()) throw MachineError("the last window was not read");
    start_ns_ = gpu_.now_ns_;
  }

  void stop() override {
    for (std::int64_t from_ns = start_ns_; from_ns + kPretendIntervalNs <= gpu_.now_ns_;
         from_ns += kPretendIntervalNs) {
      const std::int64_t middle_ns = from_ns + kPretendIntervalNs / 2;
      const auto run = std::partition_point(gpu_.runs.begin(), gpu_.runs.end(),
                                            [&](const Run& each) { return each.execution.end_ns <= middle_ns; });
      const bool is_busy = run != gpu_.runs.end() && run->execution.start_ns <= middle_ns;
      samples_.push_back(
          {from_ns, from_ns + kPretendIntervalNs, counters_of(is_busy ? run->kernel : nullptr, kPretendIntervalNs)});
    }
  }

  Batch read(std::int64_t /*sampled_ns*/) override {
    if (gpu_.faults.overflows == 0) return {std::exchange(samples_, {})};
    --gpu_.faults.overflows;
    return {.is_cut_short = true};
  }

 private:
  PretendGpu& gpu_;
  Claim claim_;
  std::int64_t start_ns_ = 0;
  std::vector<Sample> samples_;
};

class PretendGpu::Stalls : public StallSampler {
 public:
  explicit Stalls(PretendGpu& gpu) : gpu_(gpu), claim_(gpu.are_counters_taken_, false), first_(gpu.runs.size()) {}

  StallsByCubin stop() override {
    StallsByCubin stalls;
    for (std::size_t index = first_; index < gpu_.runs.size() && !gpu_.has_timed_alone_; ++index)
      stalls[1].push_back({gpu_.runs[index].kernel->name, 16, {{"memory", 1}}});
    return stalls;
  }

 private:
  PretendGpu& gpu_;
  Claim claim_;
  std::size_t first_;
};

class PretendGpu::Throttle : public LaunchThrottle {
 public:
  explicit Throttle(int stated_blocks) : stated_blocks_(stated_blocks) {}

  static int blocks_with(std::int64_t shared_bytes) {
    return std::min<int>(kResidentBlocks, static_cast<int>(32768 / (shared_bytes + 1024)));
  }

  [[nodiscard]] const Architecture& architecture() const override { return architecture_named("sm_90"); }
  [[nodiscard]] int sms() const override { return kSms; }
  [[nodiscard]] std::vector<int> partitions() const override { return {kSms / 2}; }
  LaunchFacts facts_of(const LaunchCall& /*call*/) override { return {stated_blocks_}; }
  bool has_own_partition(Handle /*stream*/) override { return false; }
  int count_resident(int /*threads*/, std::int64_t shared_bytes, int /*percent*/) override {
    return blocks_with(shared_bytes);
  }

  LaunchOverride pad(const LaunchCall& call, const Padding& padding) override {
    return {padding.dynamic_shared_bytes, call.stream};
  }
  LaunchOverride confine(const LaunchCall& /*call*/, int /*sms*/) override { return {0, &fewer_sms_stream}; }
  void restore(const LaunchCall& /*call*/) override {}

 private:
  int stated_blocks_;
};

class PretendGpu::Tools : public Instruments {
 public:
  explicit Tools(PretendGpu& gpu) : gpu_(gpu) {}

  [[nodiscard]] int gpu() const override { return 0; }
  Resources resources_of(Handle /*function*/) override { return {}; }
  Idleness await_idle(double timeout_s) override {
    gpu_.pass_time(std::min(gpu_.busy_until_ns_, gpu_.now_ns_ + static_cast<std::int64_t>(timeout_s * 1e9)));
    return gpu_.now_ns_ < gpu_.busy_until_ns_ ? Idleness::busy : Idleness::idle;
  }
  void mark_collective(Handle /*stream*/) override { collective_ends_ns_ = gpu_.busy_until_ns_; }
  bool collective_is_running() override { return gpu_.now_ns_ < collective_ends_ns_; }
  void time_alone(bool is_alone) override {
    gpu_.changes_in_force += is_alone ? 1 : -1;
    gpu_.has_timed_alone_ = true;
  }
  void flush_l2() override { ++gpu_.flushes; }

  void prepare_passes(std::size_t /*launches_per_pass*/) override {
    if (!prepared_) prepared_ = std::make_unique<Passes>(gpu_);
  }
  void forget_passes() override { prepared_.reset(); }
  std::unique_ptr<PassCounter> make_pass_counter(std::vector<std::string>& /*notes*/) override {
    return std::move(prepared_);
  }
  std::unique_ptr<LaunchThrottle> make_throttle(std::vector<std::string>& /*notes*/) override {
    return std::make_unique<Throttle>(gpu_.faults.stated_blocks);
  }
  std::unique_ptr<UnitSampler> make_unit_sampler(std::vector<std::string>& /*notes*/) override {
    return std::make_unique<Units>(gpu_);
  }
  std::unique_ptr<StallSampler> make_stall_sampler() override { return std::make_unique<Stalls>(gpu_); }

 private:
  PretendGpu& gpu_;
  std::int64_t collective_ends_ns_ = 0;
  std::unique_ptr<PassCounter> prepared_;
};

class PretendGpu::Turns : public PeriodicTask {
 public:
  explicit Turns(PretendGpu& gpu) : gpu_(gpu) {}
  ~Turns() override { gpu_.round_ = nullptr; }

  void wake() override { gpu_.next_round_ns_ = gpu_.now_ns_; }

 private:
  PretendGpu& gpu_;
};

std::unique_ptr<Instruments> PretendGpu::instruments_for(Handle /*context*/) { return std::make_unique<Tools>(*this); }

std::unique_ptr<PeriodicTask> PretendGpu::repeat(std::function<std::int64_t()> round) {
  round_ = std::move(round);
  next_round_ns_ = now_ns_;
  return std::make_unique<Turns>(*this);
}

void PretendGpu::pass_time(std::int64_t until_ns) {
  while (round_ && next_round_ns_ <= until_ns) {
    now_ns_ = std::max(now_ns_, next_round_ns_);
    next_round_ns_ = now_ns_ + round_();
  }
  now_ns_ = std::max(now_ns_, until_ns);
}

void PretendGpu::flush_records() {
  for (; delivered_ < runs.size() && runs[delivered_].execution.end_ns <= now_ns_; ++delivered_) {
    const Run& run = runs[delivered_];
    if (!run.was_traced) continue;
    recorder_.collector().add_launch(
        {.name = run.kernel->name,
         .grid = {run.kernel->blocks, 1, 1},
         .block = {256, 1, 1},
         .dynamic_shared_bytes = run.dynamic_shared_bytes,
         .time_us = static_cast<double>(run.execution.end_ns - run.execution.start_ns) / 1000,
         .in_graph = run.in_graph},
        run.execution);
  }
}

// Its time follows the number of resident blocks.
void PretendGpu::run(const PretendKernel& kernel, std::uint32_t call, const LaunchOverride& as, bool in_graph) {
  const std::uint32_t confinement = as.stream != nullptr ? 2 : 1;
  const std::int64_t start_ns = std::max(now_ns_, busy_until_ns_) + 1000;
  busy_until_ns_ =
      start_ns + kernel.time_ns * confinement * kResidentBlocks / Throttle::blocks_with(as.dynamic_shared_bytes);
  runs.push_back({&kernel,
                  {call, start_ns, busy_until_ns_, confinement},
                  as.dynamic_shared_bytes,
                  in_graph,
                  is_in_range_,
                  changes_in_force > 0,
                  is_tracing_});
}

void PretendGpu::launch(const PretendKernel& kernel, bool is_captured) {
  LaunchCall call{.id = ++calls_,
                  .context = this,
                  .function = &functions_[kernel.name],
                  .launch = {.name = kernel.name, .grid = {kernel.blocks, 1, 1}, .block = {256, 1, 1}},
                  .is_captured = is_captured,
                  .is_cooperative = kernel.is_cooperative,
                  .carveout_percent = kernel.carveout_percent};
  caller_ = kernel.caller;
  const std::optional<LaunchOverride> launch_override = recorder_.before_launch(call);
  caller_ = nullptr;
  if (faults.first_call_ns > 0) pass_time(now_ns_ + std::exchange(faults.first_call_ns, 0));
  const bool fails = launch_override && faults.refuses_changed_launches;
  if (!is_captured && !fails)
    run(kernel, call.id, launch_override && !faults.ignores_changes ? *launch_override : LaunchOverride{}, false);
  recorder_.after_launch(call, fails);
  if (fails) run(kernel, call.id, {}, false);
  pass_time(now_ns_ + kPretendCallNs + (is_tracing_ ? tracing_ns : 0));
}

Origin PretendGpu::origin() {
  if (caller_ == nullptr) return {};
  const std::uint64_t site = caller_->backward ? 0 : hash_of(*caller_);
  watched_launches += is_watching_ ? 1 : 0;
  if (is_watching_) return {site, caller_, true, caller_};
  return {site, caller_->backward ? nullptr : caller_};
}

void PretendGpu::loop(const std::vector<PretendKernel>& kernels, int steps) {
  for (int step = 0; step < steps; ++step) {
    for (const PretendKernel& kernel : kernels) launch(kernel);
    pass_time(busy_until_ns_);
    flush_records();
    recorder_.snapshot(false);
  }
}

void PretendGpu::loop_as_graph(const std::vector<PretendKernel>& kernels, int steps) {
  recorder_.capture_began();
  for (const PretendKernel& kernel : kernels) launch(kernel, true);
  recorder_.capture_ended(&runs);
  recorder_.graph_was_instantiated(this, &runs);
  for (int step = 0; step < steps; ++step) {
    launch_graph(kernels);
    pass_time(busy_until_ns_);
    flush_records();
  }
}

void PretendGpu::launch_graph(const std::vector<PretendKernel>& kernels) {
  recorder_.before_graph(++calls_, this, this);
  for (const PretendKernel& kernel : kernels) run(kernel, calls_, {}, true);
  recorder_.after_graph(calls_, this, false);
}

Snapshot PretendGpu::analyze(const std::function<void()>& function) {
  for (NextStep step = NextStep::call; step != NextStep::end; step = recorder_.after_call()) {
    if (step == NextStep::call) function();
    pass_time(now_ns_ + kPretendCallNs);
  }
  return finish();
}

Snapshot PretendGpu::finish() {
  pass_time(busy_until_ns_);
  recorder_.finish();
  flush_records();
  return recorder_.snapshot(true).value();
}

}  // namespace warpbound
