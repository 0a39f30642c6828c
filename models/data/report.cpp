#include "models/data/report.hpp"

namespace warpbound {

std::vector<std::vector<const KernelReport*>> Report::kernels_by_run() const {
  std::vector<std::vector<const KernelReport*>> by_run(runs.size());
  for (const KernelReport& kernel : kernels) by_run.at(kernel.run).push_back(&kernel);
  return by_run;
}

double ranked_us(const ProgramSummary& program, const Observation& kernel) {
  return program.step ? kernel.step.value_or(StepShare{}).time_us : kernel.timing.total_us.value_or(0);
}

double ranked_kernel_us(const ProgramSummary& program) {
  if (!program.step) return program.kernel_time_us;
  double sum_us = 0;
  for (const StepOperation& operation : program.step->operations) {
    for (const StepWork& work : operation.work) sum_us += work.row ? work.time_us : 0;
  }
  return sum_us;
}

void Report::add(Observation observation, std::optional<int> device) {
  kernels.push_back(
      {.device = device, .run = static_cast<int>(runs.size()) - 1, .observation = std::move(observation)});
}

}  // namespace warpbound
