#pragma once

#include <array>
#include <map>

#include "models/loop/event_gaps.hpp"
#include "models/loop/typical_step.hpp"

namespace warpbound {

// Of the work without a line of Python, and with one. A loop is compared only with work like its own.
using WorkWeights = std::array<double, 2>;

struct EventTotals {
  double busy_us = 0;
  double idle_us = 0;
  double paused_us = 0;
  WorkWeights weights{};

  void add(StepEvents events);
  [[nodiscard]] double span_us() const { return busy_us + idle_us; }
};

struct LoopRecord {
  double steps = 0;
  double weight = 0;  // This includes the rounds that warm up.
  double startup_us = 0;
  EventTotals totals;
  std::vector<StepEvent> typical;
  bool shapes_vary = false;
  double traced_idle_us = 0;
  // The steps that were traced and not held up, and the long waits that only some of them have.
  double clean_steps = 0;
  int stalls = 0;
  double stalls_us = 0;
  std::size_t stall_place = 0;
  double traced_callback_us = 0;
  double callback_us = 0;  // in a rest
  // The times of a step in rests, by the host's clock and by the GPU's.
  std::vector<double> host_steps_us;
  std::vector<double> gpu_steps_us;
};

// All that is known of the chunks of events so far.
struct LoopHistory {
  EventTotals totals;
  double rested_us = 0;
  WorkWeights repeated{};  // of work that recurs outside its chunk's loop
  std::int64_t busy_until_ns = 0;
  std::map<std::pair<std::uint64_t, int>, LoopRecord>
      loops;  // by anchor, and a number for each phase whose steps take another time
};

// Adds some events, in any order.
void add_chunk(std::vector<StepEvent> events, const Pauses& pauses, LoopHistory& history);

// Returns the typical one of the last steps among the events, if their kernels all take about the same time.
std::optional<std::vector<StepEvent>> steady_step(std::vector<StepEvent> events, const Pauses& pauses);

}  // namespace warpbound
