#pragma once

#include "analyzer/profiler/recorder/recorder.hpp"

namespace warpbound {

struct PretendKernel {
  std::string name;
  std::int64_t time_ns = 100'000;
  double dram_busy = 0.9;
  std::int64_t blocks = 100'000;
  bool is_cooperative = false;
  std::optional<int> carveout_percent;  // of its launches
  const Caller* caller = nullptr;       // A backward pass's is known only while operators are watched.
};

// A GPU and a program on a clock of their own, with a recorder between them. One launch runs after the other, and the
// recorder's thread takes its turns between launches.
class PretendGpu : public Machine {
 public:
  static constexpr int kSms = 132;
  static constexpr int kResidentBlocks = 8;
  static constexpr int kPasses = 3;

  // What goes wrong.
  struct Faults {
    bool refuses_sampling = false;
    bool refuses_counting = false;
    bool refuses_changed_launches = false;
    bool ignores_changes = false;
    int overflows = 0;
    std::int64_t first_call_ns = 0;       // that the driver takes over the first launch
    int stated_blocks = kResidentBlocks;  // by the driver's calculator
  };

  // A launch as it ran.
  struct Run {
    const PretendKernel* kernel = nullptr;
    Execution execution;
    std::int64_t dynamic_shared_bytes = 0;
    bool in_graph = false;
    bool was_counted = false;
    bool was_alone = false;
    bool was_traced = true;
  };

  explicit PretendGpu(ProfileSettings settings) : settings_(std::move(settings)) {}

  // The program's side. Kernels must outlive this.
  void launch(const PretendKernel& kernel, bool is_captured = false);
  void loop(const std::vector<PretendKernel>& kernels, int steps);
  void loop_as_graph(const std::vector<PretendKernel>& kernels, int steps);
  void launch_graph(const std::vector<PretendKernel>& kernels);
  // Calls it as often as the recorder asks.
  Snapshot analyze(const std::function<void()>& function);
  Snapshot finish();
  Recorder& recorder() { return recorder_; }

  std::int64_t now_ns() override { return now_ns_; }
  double processor_seconds() override { return used_seconds; }
  void flush_records() override;
  void trace(bool is_on) override { is_tracing_ = is_on; }
  Origin origin() override;
  void watch_operators(bool is_on) override { is_watching_ = is_on; }
  std::vector<std::string> notes() override { return {}; }
  std::unique_ptr<Instruments> instruments_for(Handle context) override;
  void within(Handle /*context*/, const std::function<void()>& work) override { work(); }
  std::unique_ptr<PeriodicTask> repeat(std::function<std::int64_t()> round) override;

  Faults faults;
  double used_seconds = 0;
  std::int64_t tracing_ns = 0;  // that a traced launch costs the host
  int watched_launches = 0;
  OpenRanges ranges;
  std::vector<Run> runs;
  int changes_in_force = 0;
  int flushes = 0;

 private:
  class Claim;
  class Passes;
  class Units;
  class Stalls;
  class Throttle;
  class Tools;
  class Turns;

  void run(const PretendKernel& kernel, std::uint32_t call, const LaunchOverride& as, bool in_graph);
  void pass_time(std::int64_t until_ns);

  ProfileSettings settings_;
  std::int64_t now_ns_ = 1'000'000'000;
  std::int64_t busy_until_ns_ = 0;
  std::uint32_t calls_ = 0;
  std::map<std::string, char> functions_;  // for their addresses
  std::size_t delivered_ = 0;
  bool are_counters_taken_ = false;
  bool is_in_range_ = false;
  bool is_tracing_ = true;
  bool is_watching_ = false;
  const Caller* caller_ = nullptr;
  bool has_timed_alone_ = false;  // after which CUPTI finds no stalls
  std::function<std::int64_t()> round_;
  std::int64_t next_round_ns_ = 0;
  Recorder recorder_{settings_, *this, ranges};
};

}  // namespace warpbound
