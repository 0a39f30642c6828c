#pragma once

#include "models/loop/loop_history.hpp"

namespace warpbound {

// Finds the loop in which a program spends its time, and what a step of it takes when no profiler is there. Events may
// come in any order. They are looked at in chunks, so memory is bounded.
class StepLog {
 public:
  void add(StepEvent event);
  // The profiler held the program up meanwhile.
  void add_pause(std::int64_t start_ns, std::int64_t end_ns);

  // A loop whose kernels take the same time in every step.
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
  std::vector<StepEvent> events_;
  Pauses pauses_;
  LoopHistory history_;
};

}  // namespace warpbound
