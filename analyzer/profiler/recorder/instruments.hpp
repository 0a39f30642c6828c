#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "analyzer/profiler/recorder/launch_call.hpp"
#include "models/data/address_stalls.hpp"
#include "models/data/architecture.hpp"
#include "models/occupancy/ladder.hpp"
#include "models/program/sample_sharing.hpp"

namespace warpbound {

// All that the recorder asks of a GPU. analyzer/profiler/instruments/ does it with CUPTI and the driver; tests have
// stand-ins. Failures are thrown as an Error.

// The counted passes of one context. While it lives, the GPU cannot be sampled.
class PassCounter {
 public:
  virtual ~PassCounter() = default;

  [[nodiscard]] virtual int passes() const = 0;
  virtual void open(int pass) = 0;
  // Around each counted launch, unless launches are replayed.
  virtual void begin_range() = 0;
  virtual void end_range() = 0;
  // One entry for each range.
  virtual std::vector<Readings> close() = 0;
};

// Samples all of one GPU's units, from any thread. While it lives, nothing can be counted.
class UnitSampler {
 public:
  struct Batch {
    std::vector<Sample> samples;
    bool is_cut_short = false;  // Samples were lost, and this sampler is of no more use.
  };

  virtual ~UnitSampler() = default;

  virtual void start() = 0;
  virtual void stop() = 0;
  // The window that was just stopped, which lasted this long. No other can start before.
  virtual Batch read(std::int64_t sampled_ns) = 0;
};

// Samples the program counters of one context from when it is made.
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

// The means of the two experiments, in one context. It cannot be made while the counters are held.
class Laboratory {
 public:
  virtual ~Laboratory() = default;

  [[nodiscard]] virtual const Architecture& architecture() const = 0;
  [[nodiscard]] virtual int sms() const = 0;
  // The numbers of SMs that launches can be confined to.
  [[nodiscard]] virtual std::vector<int> partitions() const = 0;

  virtual LaunchFacts facts_of(const LaunchCall& call) = 0;
  virtual bool has_own_partition(Handle stream) = 0;
  // The GPU must be idle.
  virtual int count_resident(int threads, std::int64_t shared_bytes, int carveout_percent) = 0;

  // Each prepares the launch for its change, or leaves all as it was if it throws. restore() must follow the launch.
  virtual Alteration pad(const LaunchCall& call, const Padding& padding) = 0;
  virtual Alteration confine(const LaunchCall& call, int sms) = 0;
  virtual void restore(const LaunchCall& call) = 0;
};

enum class Idleness { idle, busy, unknown };

// For one CUDA context, which is current in every call but prepare_passes() and make_unit_sampler().
class Instruments {
 public:
  virtual ~Instruments() = default;

  [[nodiscard]] virtual int gpu() const = 0;
  virtual Resources resources_of(Handle function) = 0;

  // Waits at most this long for all work so far to end.
  virtual Idleness await_idle(double patience_s) = 0;
  // Notes that a collective was just launched into the stream.
  virtual void mark_collective(Handle stream) = 0;
  virtual bool collective_is_running() = 0;

  // Around a launch: keeps other kernels from running beside it, and so times it exactly. None may be waiting for it.
  virtual void time_alone(bool is_alone) = 0;
  // The GPU must be idle, and is so afterwards.
  virtual void flush_l2() = 0;

  // Comes before make_pass_counter(), and need not hold the program up. A second call does nothing. Nothing may be
  // sampled until its work is taken or forgotten.
  virtual void prepare_passes(std::size_t launches_per_pass) = 0;
  virtual void forget_passes() = 0;

  // What the GPU cannot do adds a note.
  virtual std::unique_ptr<PassCounter> make_pass_counter(std::vector<std::string>& notes) = 0;
  virtual std::unique_ptr<Laboratory> make_laboratory(std::vector<std::string>& notes) = 0;
  virtual std::unique_ptr<UnitSampler> make_unit_sampler(std::vector<std::string>& notes) = 0;
  virtual std::unique_ptr<StallSampler> make_stall_sampler() = 0;
};

// Work that is repeated on a thread of its own. Destroying this waits for the present round.
class Chore {
 public:
  virtual ~Chore() = default;

  // Cuts the pause before the next round short.
  virtual void wake() = 0;
};

class Machine {
 public:
  virtual ~Machine() = default;

  // On the clock of the launches' records.
  virtual std::int64_t now_ns() = 0;
  // That the process has used so far.
  virtual double processor_seconds() = 0;
  // Delivers the records of finished work to the ledger, as far as they can be had.
  virtual void flush_records() = 0;
  virtual std::unique_ptr<Instruments> instruments_for(Handle context) = 0;
  // Runs `work` with the context current on this thread.
  virtual void within(Handle context, const std::function<void()>& work) = 0;
  // `round` returns the nanoseconds until the next.
  virtual std::unique_ptr<Chore> repeat(std::function<std::int64_t()> round) = 0;
};

}  // namespace warpbound
