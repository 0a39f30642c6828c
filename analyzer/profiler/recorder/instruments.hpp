#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "analyzer/profiler/python/python_callers.hpp"
#include "analyzer/profiler/recorder/launch_call.hpp"
#include "models/data/address_stalls.hpp"
#include "models/data/architecture.hpp"
#include "models/occupancy/ladder.hpp"
#include "models/program/sample_sharing.hpp"

namespace warpbound {

// These interfaces are all that the recorder asks of a GPU. analyzer/profiler/instruments/ implements them with CUPTI
// and the driver, and the tests implement them with a fake GPU. Failures are thrown as an Error.

// Counts the passes of one context, as CUPTI's range profiler does. While it exists, the GPU cannot be sampled.
class PassCounter {
 public:
  virtual ~PassCounter() = default;

  [[nodiscard]] virtual int passes() const = 0;
  virtual void open(int pass) = 0;
  // These two bracket each counted launch, unless launches are replayed.
  virtual void begin_range() = 0;
  virtual void end_range() = 0;
  // Returns one entry for each range.
  virtual std::vector<Readings> close() = 0;
};

// Samples the counters of all of a GPU's units (PM sampling), from any thread. While it exists, nothing can be counted.
class UnitSampler {
 public:
  struct Batch {
    std::vector<Sample> samples;
    bool is_cut_short = false;  // Samples were lost, and this sampler is of no more use.
  };

  virtual ~UnitSampler() = default;

  virtual void start() = 0;
  virtual void stop() = 0;
  // Reads the window that was just stopped, which lasted this long. No other window can start until then.
  virtual Batch read(std::int64_t sampled_ns) = 0;
};

// Samples the program counters of one context (PC sampling), from the moment that it is made.
class StallSampler {
 public:
  virtual ~StallSampler() = default;

  virtual StallsByCubin stop() = 0;
};

// What the driver says of a launch's function and stream. The launch's own carveout outranks the function's.
struct LaunchFacts {
  int resident_blocks = 0;
  std::int64_t static_shared_bytes = 0;
  std::optional<int> carveout_percent;
  bool is_clustered = false;
  int registers = 0;
};

// Runs a launch with fewer resident blocks or on fewer SMs, for the two experiments. It belongs to one context, and
// cannot be made while the counters are in use.
class LaunchThrottle {
 public:
  virtual ~LaunchThrottle() = default;

  [[nodiscard]] virtual const Architecture& architecture() const = 0;
  [[nodiscard]] virtual int sms() const = 0;
  // Returns the numbers of SMs that a launch can be confined to.
  [[nodiscard]] virtual std::vector<int> partitions() const = 0;

  virtual LaunchFacts facts_of(const LaunchCall& call) = 0;
  virtual bool has_own_partition(Handle stream) = 0;
  // Measures how many blocks of this shape an SM holds. The GPU must be idle.
  virtual int count_resident(int threads, std::int64_t shared_bytes, int carveout_percent) = 0;

  // These two prepare the launch for its change, or leave all as it was if they throw. restore() must follow the
  // launch.
  virtual LaunchOverride pad(const LaunchCall& call, const Padding& padding) = 0;
  virtual LaunchOverride confine(const LaunchCall& call, int sms) = 0;
  virtual void restore(const LaunchCall& call) = 0;
};

enum class Idleness { idle, busy, unknown };

// The instruments of one CUDA context. That context must be current, except in prepare_passes() and
// make_unit_sampler().
class Instruments {
 public:
  virtual ~Instruments() = default;

  [[nodiscard]] virtual int gpu() const = 0;
  virtual Resources resources_of(Handle function) = 0;

  // Waits at most this long for all work so far to end.
  virtual Idleness await_idle(double timeout_s) = 0;
  // Notes that a collective was just launched into the stream.
  virtual void mark_collective(Handle stream) = 0;
  virtual bool collective_is_running() = 0;

  // While this is on, no other kernel runs beside a launch, which is therefore timed exactly. No running kernel may be
  // waiting for that launch.
  virtual void time_alone(bool is_alone) = 0;
  // The GPU must be idle, and is so afterwards.
  virtual void flush_l2() = 0;

  // This does the slow part of make_pass_counter(), and may run in the background. A second call does nothing. Nothing
  // may be sampled until its result is taken or forgotten.
  virtual void prepare_passes(std::size_t launches_per_pass) = 0;
  virtual void forget_passes() = 0;

  // These add a note for whatever the GPU cannot do.
  virtual std::unique_ptr<PassCounter> make_pass_counter(std::vector<std::string>& notes) = 0;
  virtual std::unique_ptr<LaunchThrottle> make_throttle(std::vector<std::string>& notes) = 0;
  virtual std::unique_ptr<UnitSampler> make_unit_sampler(std::vector<std::string>& notes) = 0;
  virtual std::unique_ptr<StallSampler> make_stall_sampler() = 0;
};

// Work that is repeated on a thread of its own. Destroying this waits for the present round.
class PeriodicTask {
 public:
  virtual ~PeriodicTask() = default;

  // Cuts the pause before the next round short.
  virtual void wake() = 0;
};

class Machine {
 public:
  virtual ~Machine() = default;

  // Reads the clock that the launches' records use.
  virtual std::int64_t now_ns() = 0;
  // Returns the CPU time that the process has used so far.
  virtual double processor_seconds() = 0;
  // Delivers the records of finished work to the collector, as far as they can be had.
  virtual void flush_records() = 0;
  // Calls that are made while this is off leave no records.
  virtual void trace(bool is_on) = 0;
  // These three are those of PythonCallers.
  virtual Origin origin() = 0;
  virtual void watch_operators(bool is_on) = 0;
  virtual std::vector<std::string> notes() = 0;
  virtual std::unique_ptr<Instruments> instruments_for(Handle context) = 0;
  // Runs `work` with the context current on this thread.
  virtual void within(Handle context, const std::function<void()>& work) = 0;
  // Calls `round` repeatedly on another thread. It returns the nanoseconds to wait before the next call.
  virtual std::unique_ptr<PeriodicTask> repeat(std::function<std::int64_t()> round) = 0;
};

}  // namespace warpbound
