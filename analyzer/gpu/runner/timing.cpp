#include "analyzer/gpu/runner/timing.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "models/base/arithmetic.hpp"

namespace warpbound {
namespace {

constexpr int kFewestSamples = 5;
constexpr int kMostSamples = 31;
// A pair of events adds a few microseconds, so short launches share one.
constexpr double kShortestSampleUs = 200;
constexpr int kLongestBatch = 16;
// What the host needs to queue one launch or event, generously.
constexpr double kQueueingUs = 8;
constexpr int kPreparingSteps = 4;
// A launch this long has warmed everything up by running once.
constexpr double kSelfWarmingUs = 1e5;
// Refilling all of L2 takes a hundredth of a launch this long, so restoring its buffers does not change its time.
constexpr double kIndifferentToCachesUs = 2000;
// Launches that do the same work agree this well.
constexpr double kSameWorkShare = 0.02;
constexpr double kSameWorkJitterUs = 0.25;
// After other launches of itself a kernel starts up to this much sooner, whatever its work.
constexpr double kWarmStartUs = 1;

using Step = std::function<void()>;

// The time of each `step` in a batch of them, which `prepare` comes before.
std::vector<double> take_samples(LoadedKernel& kernel, CUstream stream, int samples, int batch, const Step& prepare,
                                 const Step& step, int preparing_launches = 1) {
  std::vector<Owner<CUevent>> events;
  events.reserve(2 * static_cast<std::size_t>(samples));
  for (int index = 0; index < 2 * samples; ++index) events.push_back(make_event());
  kernel.helpers().hold(stream, kQueueingUs * samples * (batch + 2 + kPreparingSteps + preparing_launches));
  for (std::size_t index = 0; index < events.size(); index += 2) {
    prepare();
    WARPBOUND_CUDA(cuEventRecord, events[index].get(), stream);
    for (int launch = 0; launch < batch; ++launch) step();
    WARPBOUND_CUDA(cuEventRecord, events[index + 1].get(), stream);
  }
  constexpr double slowest_experiment = 16;
  kernel.finish(stream, samples * batch, slowest_experiment);
  std::vector<double> times;
  for (std::size_t index = 0; index < events.size(); index += 2)
    times.push_back(microseconds_between(events[index], events[index + 1]) / batch);
  return times;
}

// What a launch takes longer between events of its own, and after another kernel, than in a batch.
double lone_launch_extra_us(LoadedKernel& kernel, CUstream stream, int batch) {
  constexpr double stand_in_us = 5;  // A shorter one would hide behind the launching of the next.
  const Step idle = [&] { kernel.helpers().hold(stream, stand_in_us); };
  const auto median_us = [&](int launches, const Step& prepare) {
    return quantile(take_samples(kernel, stream, kFewestSamples, launches, prepare, idle), 0.5);
  };
  return std::max(0.0, median_us(1, [&] { kernel.prepare(stream); }) - median_us(batch, [] {}));
}

int batch_for(double launch_us) {
  return std::clamp(static_cast<int>(kShortestSampleUs / std::max(1.0, launch_us)), 1, kLongestBatch);
}

// On the buffers as so many launches leave them. The last pass over them is always the same, so that the caches
// favour no number.
double time_after_us(LoadedKernel& kernel, int launches) {
  const Step launch = [&] { kernel.enqueue(nullptr); };
  const Step prepare = [&] {
    kernel.memory().restore(LaunchMemory::Which::changed, nullptr);
    for (int made = 0; made < launches; ++made) launch();
    kernel.memory().rewrite(nullptr);
  };
  return quantile(take_samples(kernel, nullptr, kFewestSamples, 1, prepare, launch, launches), 0.5);
}

// How many launches after the first are seen to do its work on what they leave; unset where all do. A sort in place, or
// flags that were cleared, stay as the first launch left them: only the time shows that work is missing.
std::optional<int> find_repeats(LoadedKernel& kernel) {
  kernel.enqueue(nullptr);
  kernel.finish(nullptr, 1);
  const bool is_settled = kernel.memory().are_as_first_left();
  const double fresh_us = time_after_us(kernel, 0);
  const auto takes_as_long_after = [&](int launches) {
    const double jitter_us = is_settled ? kSameWorkJitterUs : kWarmStartUs;
    return std::abs(time_after_us(kernel, launches) - fresh_us) <= kSameWorkShare * fresh_us + jitter_us;
  };
  if (is_settled) return takes_as_long_after(1) ? std::nullopt : std::optional(0);
  // Its values drift, as a sum's do, and may converge or overflow in the end. They need only last for one batch.
  const int batch = batch_for(fresh_us);
  return fresh_us < kShortestSampleUs && takes_as_long_after(1) && takes_as_long_after(batch) ? batch : 0;
}

}  // namespace

void keep_the_work_the_same(LoadedKernel& kernel) {
  const LaunchMemory& memory = kernel.memory();
  if (kernel.restores() || kernel.job().options.is_repeatable || !memory.has_changes()) return;
  const bool is_worth_a_trial = kernel.job().options.cache == CacheState::warm &&
                                kernel.first_time_us() < kIndifferentToCachesUs && memory.has_changed_only_floats();
  if (const std::optional<int> repeats = is_worth_a_trial ? find_repeats(kernel) : 0) kernel.restore_changes(*repeats);
}

Timed time_kernel(LoadedKernel& kernel, CUstream stream, double budget_ms) {
  const auto sample = [&](int samples, int batch) {
    return take_samples(
        kernel, stream, samples, batch, [&] { kernel.prepare(stream); }, [&] { kernel.enqueue(stream); });
  };
  const CacheState cache = kernel.job().options.cache;
  const bool is_long = kernel.first_time_us() > kSelfWarmingUs;
  const double warm_us = std::max(1.0, is_long ? kernel.first_time_us() : sample(2, 1).back());
  const int usual_batch = cache == CacheState::cold ? 1 : batch_for(warm_us);
  const int batch = kernel.restores() ? std::clamp(kernel.repeats(), 1, usual_batch) : usual_batch;
  const int samples = static_cast<int>(
      std::clamp<double>(1000 * budget_ms / (warm_us * batch), is_long ? 3 : kFewestSamples, kMostSamples));
  const std::vector<double> times = sample(samples, batch);
  const double extra_us =
      batch < usual_batch && kernel.repeats() == 0 ? lone_launch_extra_us(kernel, stream, usual_batch) : 0;
  const double median = std::max(quantile(times, 0.5) - extra_us, 1e-3);
  return {median,
          {.launch_count = std::int64_t{samples} * batch,
           .spread = (quantile(times, 0.9) - quantile(times, 0.1)) / median,
           .cache = cache,
           .refilled = kernel.restores()}};
}

}  // namespace warpbound
