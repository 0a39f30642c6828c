#include "analyzer/gpu/timing.hpp"

#include <algorithm>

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
// A launch this long has warmed everything up by running once.
constexpr double kSelfWarmingUs = 1e5;

std::vector<double> take_samples(LoadedKernel& kernel, CUstream stream, int samples, int batch) {
  std::vector<Owner<CUevent>> events;
  events.reserve(2 * static_cast<std::size_t>(samples));
  for (int index = 0; index < 2 * samples; ++index) events.push_back(make_event());
  kernel.helpers().hold(stream, kQueueingUs * samples * (batch + 2));
  for (std::size_t index = 0; index < events.size(); index += 2) {
    kernel.prepare(stream);
    WARPBOUND_CUDA(cuEventRecord, events[index].get(), stream);
    for (int launch = 0; launch < batch; ++launch) kernel.enqueue(stream);
    WARPBOUND_CUDA(cuEventRecord, events[index + 1].get(), stream);
  }
  constexpr double slowest_experiment = 16;
  kernel.finish(stream, samples * batch, slowest_experiment);
  std::vector<double> times;
  for (std::size_t index = 0; index < events.size(); index += 2)
    times.push_back(microseconds_between(events[index], events[index + 1]) / batch);
  return times;
}

}  // namespace

Timed time_kernel(LoadedKernel& kernel, CUstream stream, double budget_ms) {
  const bool is_long = kernel.first_time_us() > kSelfWarmingUs;
  const double warm_us = std::max(1.0, is_long ? kernel.first_time_us() : take_samples(kernel, stream, 2, 1).back());
  const int batch =
      kernel.needs_preparing() ? 1 : std::clamp(static_cast<int>(kShortestSampleUs / warm_us), 1, kLongestBatch);
  const int samples = static_cast<int>(
      std::clamp<double>(1000 * budget_ms / (warm_us * batch), is_long ? 3 : kFewestSamples, kMostSamples));
  const std::vector<double> times = take_samples(kernel, stream, samples, batch);
  const double median = std::max(quantile(times, 0.5), 1e-3);
  return {median,
          {.launch_count = std::int64_t{samples} * batch,
           .spread = (quantile(times, 0.9) - quantile(times, 0.1)) / median,
           .cache = kernel.job().options.cache}};
}

}  // namespace warpbound
