#pragma once

#include <array>
#include <map>

#include "models/loop/typical_step.hpp"

namespace warpbound {

// Finds the loop in which a program spends its time, and what a step of it takes when no profiler is there. Events may
// come in any order. They are looked at in chunks, so memory is bounded.
class StepLog {
 public:
  void add(StepEvent event);
  // The profiler held the program up meanwhile.
  void add_pause(std::int64_t start_ns, std::int64_t end_ns);

  // A loop that could rest: its kernels take the same time in every step, and are in no graph.
  struct SteadyLoop {
    std::int64_t calls = 0;  // in a step
    double step_us = 0;
    double tracing_us = 0;  // the most that tracing may add to that
  };
  // Looks only at the events from that call on.
  [[nodiscard]] std::optional<SteadyLoop> steady_loop(std::uint32_t first_call) const;

  // Sets the step, if one loop is most of the program, and the rows' shares of it. Takes the profiler's cost out of the
  // summary's span, idle time and gaps, and puts it into its overhead.
  void summarize(ProgramSummary& summary, std::vector<GroupRow>& rows) const;

 private:
  // Of the work without a line of Python, and with one. A loop is compared only with work like its own.
  using Weights = std::array<double, 2>;

  struct Totals {
    double busy_us = 0;
    double idle_us = 0;
    double paused_us = 0;
    Weights weights{};

    void add(StepEvents events);
    [[nodiscard]] double span_us() const { return busy_us + idle_us; }
  };

  struct Loop {
    double steps = 0;
    double weight = 0;  // This includes the rounds that warm up.
    double startup_us = 0;
    Totals totals;
    std::vector<StepEvent> typical;
    double traced_idle_us = 0;
    double traced_callback_us = 0;
    double callback_us = 0;  // in a rest
    // The times of a step in rests, by the host's clock and by the GPU's.
    std::vector<double> host_steps_us;
    std::vector<double> gpu_steps_us;
  };

  // All that is known of the chunks so far.
  struct History {
    Totals totals;
    double rested_us = 0;
    Weights repeated{};  // of work that recurs outside its chunk's loop
    std::int64_t busy_until_ns = 0;
    std::map<std::uint64_t, Loop> loops;  // by anchor
  };

  class Chunk;
  // `is_own` is false for the trace of another tool, whose cost is not known.
  static Step step_of(const Loop& loop, bool is_own, std::vector<GroupRow>& rows);

  std::vector<StepEvent> events_;
  std::map<std::int64_t, std::int64_t> pauses_;  // from each start to its end
  History history_;
};

}  // namespace warpbound
