#include "analyzer/profiler/instruments/live_counters.hpp"

#include "analyzer/gpu/cupti/cupti.hpp"
#include "analyzer/gpu/cupti/pass_cycle.hpp"
#include "analyzer/gpu/cupti/pc_sampler.hpp"
#include "analyzer/gpu/cupti/pm_sampler.hpp"
#include "analyzer/gpu/driver/driver.hpp"
#include "analyzer/profiler/instruments/early_exit.hpp"
#include "analyzer/profiler/plans/sampling_plan.hpp"

namespace warpbound {
namespace {

class LivePassCounter : public PassCounter {
 public:
  LivePassCounter(CUcontext context, const MetricSet& metrics, bool replays, std::size_t most_ranges)
      : cycle_(context, metrics, replays ? Ranges::each_kernel_replayed : Ranges::marked, most_ranges),
        passes_(static_cast<int>(metrics.passes())) {
    renew_exit_handler();
  }

  [[nodiscard]] int passes() const override { return passes_; }

  void open(int pass) override {
    cycle_.open(pass);
    renew_exit_handler();
  }

  void begin_range() override { cycle_.begin_range(); }
  void end_range() override { cycle_.end_range(); }
  std::vector<Readings> close() override { return cycle_.close(); }

 private:
  PassCycle cycle_;
  int passes_;
};

class LiveUnitSampler : public UnitSampler {
 public:
  LiveUnitSampler(CUcontext context, int gpu, const SampleSet& metrics)
      : context_(context), sampler_(gpu, metrics, has_timed_sampling(chip_name_of(gpu)), SamplingPlan::kRoomNs) {
    renew_exit_handler();
  }

  void start() override {
    const Owner<CUcontext> current = make_current(context_);
    sampler_.start();
    renew_exit_handler();
  }

  void stop() override {
    const Owner<CUcontext> current = make_current(context_);
    sampler_.stop();
  }

  Batch read(std::int64_t sampled_ns) override {
    const Owner<CUcontext> current = make_current(context_);
    Batch batch{sampler_.read(sampled_ns), sampler_.has_lost_samples()};
    renew_exit_handler();
    return batch;
  }

 private:
  CUcontext context_;
  PmSampler sampler_;
};

class LiveStallSampler : public StallSampler {
 public:
  explicit LiveStallSampler(CUcontext context) : sampler_(context, kPeriodPower) {
    sampler_.start();
    renew_exit_handler();
  }

  StallsByCubin stop() override { return sampler_.stop(); }

 private:
  static constexpr std::uint32_t kPeriodPower = 13;  // some 30,000 samples a millisecond on a large GPU
  PcSampler sampler_;
};

}  // namespace

std::unique_ptr<PassCounter> make_live_pass_counter(CUcontext context, const MetricSet& metrics, bool replays,
                                                    std::size_t most_ranges) {
  return std::make_unique<LivePassCounter>(context, metrics, replays, most_ranges);
}

std::unique_ptr<UnitSampler> make_live_unit_sampler(CUcontext context, int gpu, const SampleSet& metrics) {
  return std::make_unique<LiveUnitSampler>(context, gpu, metrics);
}

std::unique_ptr<StallSampler> make_live_stall_sampler(CUcontext context) {
  return std::make_unique<LiveStallSampler>(context);
}

}  // namespace warpbound
