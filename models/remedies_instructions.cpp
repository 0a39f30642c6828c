#include <algorithm>
#include <cmath>

#include "models/remedies.hpp"
#include "models/strings.hpp"
#include "models/wording.hpp"

namespace warpbound {

std::optional<Remedy> converge_warps(const Patient& patient) {
  constexpr double tolerable = 0.8;
  const auto threads = patient.counters().ratio(Counter::thread_instructions, Counter::instructions);
  const BlockNeeds& needs = patient.subject.needs;
  const double launched = static_cast<double>(needs.threads) / needs.warps();
  if (!(threads > 0.0) || *threads > tolerable * launched) return std::nullopt;
  const double active = *threads / launched;
  Demand demand = patient.demand();
  // One elected thread drives the tensor pipe for its whole warp, so idle lanes cost that pipe nothing.
  const double tensor_us = demand.busy_us[Unit::tensor];
  demand.scale_sm_units(active);
  demand.busy_us[Unit::tensor] = tensor_us;
  scale_wait(demand, std::max(0.0, 1 - demand.memory_wait - demand.turnaround), active);
  return Remedy{.id = "divergence",
                .message = concat("An instruction has ", number_text(*threads),
                                  " of a warp's 32 threads active. Make neighbouring threads take the same branches."),
                .demand = demand,
                .stall = "branch"};
}

std::optional<Remedy> thin_out_barriers(const Patient& patient) {
  constexpr double tolerable = 0.15;
  const auto stalled = patient.counters().ratio(Counter::stall_barrier, Counter::warp_cycles);
  // Behind a saturated unit, warps would only wait somewhere else.
  if (!(stalled > tolerable) || patient.assessment.bottleneck.verdict != Verdict::latency) return std::nullopt;
  Demand demand = patient.demand();
  scale_wait(demand, demand.barrier_wait, 0);
  demand.synchronized = false;
  return Remedy{.id = "barriers",
                .message = concat("Warps spend ", percent_text(*stalled),
                                  " of their time at barriers. Use warp shuffles, double buffering or smaller blocks."),
                .demand = demand,
                .stall = "barrier"};
}

std::optional<Remedy> use_single_precision(const Patient& patient) {
  constexpr double weak = 8;
  const auto& rates = patient.subject.device.pipe_gops;
  const double slower = rates[Pipe::fp32].value_or(1) / rates[Pipe::fp64].value_or(1);
  Demand demand = patient.demand();
  if (slower < weak || demand.busy_us[Unit::fp64] <= 0) return std::nullopt;
  demand.busy_us[Unit::fp32] += demand.busy_us[Unit::fp64] / slower;
  demand.busy_us[Unit::fp64] = 0;
  return Remedy{.id = "fp64",
                .message = concat("FP64 is ", number_text(std::round(slower)),
                                  " times slower than FP32 on this GPU. Use float, and look for literals such as 0.5 "
                                  "that should be 0.5f."),
                .demand = demand,
                .stall = "pipe_full"};
}

}  // namespace warpbound
