#include "models/data/report.hpp"

namespace warpbound {

std::vector<std::vector<const KernelReport*>> Report::kernels_by_run() const {
  std::vector<std::vector<const KernelReport*>> by_run(runs.size());
  for (const KernelReport& kernel : kernels) by_run.at(kernel.run).push_back(&kernel);
  return by_run;
}

void Report::add(Observation observation, std::optional<int> device) {
  kernels.push_back(
      {.device = device, .run = static_cast<int>(runs.size()) - 1, .observation = std::move(observation)});
}

}  // namespace warpbound
