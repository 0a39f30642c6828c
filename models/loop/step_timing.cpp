#include "models/loop/step_timing.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "models/loop/step_model.hpp"

namespace warpbound {
namespace {

// Fewer long waits may be the profiler's, or may never come again.
constexpr int kFewestStalls = 3;
// CUPTI adds code to every block, which lengthens a block by up to this much. An SM runs at least one, of a hundred.
constexpr double kTracingUsPerBlock = 0.06 / 100;
// Tracing costs the GPU and the host up to this much.
constexpr double kTracingUsPerKernel = 0.25;
constexpr double kTracingUsPerCall = 8;
// On an H100's host, CUPTI takes this long over a launch by being attached, and this much more to trace it. A framework
// asks CUDA many other things for each launch.
constexpr double kAttachedUsPerCall = 0.4;
constexpr double kAttachedUsPerPythonCall = 1.7;
constexpr double kRecordUsPerCall = 0.9;

// A host that runs ahead makes up for its stalls, so only the mean counts.
double stall_in_rests_us(const std::vector<double>& steps_us, double usual_us) {
  constexpr double much_longer = 1.5;
  if (std::ranges::count_if(steps_us, [&](double time_us) { return time_us > much_longer * usual_us; }) < kFewestStalls)
    return 0;
  // The longest may be the profiler's.
  const double sum_us = std::accumulate(steps_us.begin(), steps_us.end(), 0.0) - std::ranges::max(steps_us);
  const double stall_us = sum_us / static_cast<double>(steps_us.size() - 1) - usual_us;
  return stall_us > (much_longer - 1) / 2 * usual_us ? stall_us : 0;
}

// Even in a rest, CUPTI and the profiler are told of every call. `own_us` is the part that the profiler can time.
double unprofiled_us(StepEvents step, double time_us, double own_us) {
  const double callback_us = own_us + (has_lines(step) ? kAttachedUsPerPythonCall : kAttachedUsPerCall);
  std::vector<StepWork> work;
  for (const StepEvent& event : step) work.push_back(event.work);
  const StepModel model(work, time_us);
  std::vector<Turn> turns = model.turns();
  for (Turn& turn : turns) turn.host_us -= turn.host_us > 0 ? callback_us : 0;
  return std::max(model.time_us_of(turns), time_us - callback_us * static_cast<double>(calls_in(step)));
}

double most_added_to_blocks_us(StepEvents events) {
  constexpr double largest_share = 0.1;
  double sum_us = 0;
  for (const StepEvent& event : events)
    sum_us += std::min(kTracingUsPerBlock * static_cast<double>(event.blocks), largest_share * event.busy_us());
  return sum_us;
}

// Takes what tracing added to the blocks out of the kernels' times, as far as the step shows that it did.
void shorten_blocks(std::vector<StepEvent>& step, double excess_us) {
  const double all_us = most_added_to_blocks_us(step);
  if (excess_us <= 0 || all_us <= 0) return;
  for (StepEvent& event : step)
    event.work.time_us -= most_added_to_blocks_us({&event, 1}) * std::min(1.0, excess_us / all_us);
}

}  // namespace

// A host that runs ahead of the GPU takes less than a step over one. The GPU's clock has the whole step, but also the
// time that it takes to switch tracing off and on.
Step step_of(const LoopRecord& loop, bool is_own, std::vector<GroupRow>& rows) {
  // Tracing adds no more than this to the kernels' times.
  constexpr double least_share_of_traced = 0.85;
  std::vector<StepEvent> typical = loop.typical;
  Step step{.count = std::llround(loop.steps),
            .time_us = busy_us(typical) + loop.traced_idle_us,
            .startup_us = loop.startup_us,
            .shapes_vary = loop.shapes_vary};
  double queued_us = busy_us(typical);
  for (const StepEvent& event : typical) queued_us += std::min(event.work.gap_us, kQueuedGapUs);
  double callback_us = loop.traced_callback_us + kRecordUsPerCall;
  if (!loop.host_steps_us.empty()) {
    step.basis = StepBasis::untraced;
    step.time_us = quantile(loop.host_steps_us, 0.5);
    callback_us = loop.callback_us;
    if (!loop.gpu_steps_us.empty())
      queued_us = std::clamp(quantile(loop.gpu_steps_us, 0.5), least_share_of_traced * busy_us(typical), queued_us);
    step.time_us = std::max(step.time_us, queued_us);
  }
  if (is_own && step.time_us > queued_us)
    step.time_us = std::max(queued_us, unprofiled_us(typical, step.time_us, callback_us));
  shorten_blocks(typical, busy_us(typical) - step.time_us);

  // Medians leave out the stalls, but for those of a rest's longer parts.
  const double usual_us = std::min(step.time_us, busy_us(typical) + loop.traced_idle_us);
  const double stall_us = std::max(loop.stalls >= kFewestStalls ? loop.stalls_us / loop.clean_steps : 0,
                                   stall_in_rests_us(loop.host_steps_us, std::max(queued_us, usual_us)));
  if (stall_us > 0) {
    step.time_us = usual_us + stall_us;
    const auto slowest =
        std::ranges::max_element(typical, {}, [](const StepEvent& event) { return event.work.host_us; });
    (loop.stalls > 0 ? typical[loop.stall_place] : *slowest).work.stall_us = stall_us;
  }
  step.idle_time_us = std::max(0.0, step.time_us - busy_us(typical));
  step.operations = operations_of(typical, rows);
  return step;
}

double most_added_by_tracing_us(StepEvents step) {
  const double on_host_us = std::min(idle_us(step), kTracingUsPerCall * static_cast<double>(calls_in(step)));
  return on_host_us + kTracingUsPerKernel * static_cast<double>(step.size()) + most_added_to_blocks_us(step);
}

}  // namespace warpbound
