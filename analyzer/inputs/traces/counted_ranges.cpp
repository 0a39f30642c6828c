#include "analyzer/inputs/traces/counted_ranges.hpp"

#include <memory>

#include "analyzer/inputs/ncu/ncu_labels.hpp"
#include "analyzer/inputs/ncu/ncu_observation.hpp"
#include "models/base/strings.hpp"

namespace warpbound {

void add_counted_ranges(const std::vector<CountedRange>& ranges, Trace& trace) {
  if (ranges.empty()) return;
  const auto numbers = std::make_shared<MetricNumbers>();
  for (const CountedRange& range : ranges) {
    NcuLaunch launch{.kernel = range.name, .process = "python", .numbers_of_metrics = numbers};
    for (const auto& [name, value] : range.metrics)
      launch.metrics.emplace_back(numbers->try_emplace(name, numbers->size()).first->second, value);
    Observation observation = observation_of(launch, trace.devices[range.gpu].attributes, nullptr);
    observation.extra_metrics = range.metrics;
    observation.notes.clear();  // The notes advise on ncu's flags, which do not apply here.
    trace.kernels.push_back({range.gpu, std::move(observation)});
  }
  trace.notes.emplace_back("The trace is of the profiler's counter mode, which records no launch's shape or time.");
  std::vector<std::string> missing;
  for (const std::string& name : {std::string(kDurationMetric), concat("sm__throughput", kShareOfElapsed),
                                  concat("dram__throughput", kShareOfElapsed)}) {
    if (!numbers->contains(name)) missing.push_back(name);
  }
  if (!missing.empty())
    trace.notes.back() += concat(" For a surer verdict, add to its profiler_metrics: ", join(missing, ", "));
}

}  // namespace warpbound
