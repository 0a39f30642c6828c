#include "models/summaries/assess_all.hpp"

#include "models/assessment.hpp"
#include "models/base/strings.hpp"
#include "models/kernels/keys.hpp"
#include "models/program/collectives.hpp"

namespace warpbound {

namespace {

// A run is Python's if its profiled command names Python, or if it is an imported trace, which PyTorch mostly writes.
bool runs_python(const Run& run) {
  const std::string input = run.input.value_or("");
  return run.program && (run.command != "profile" || contains(input, "python") || contains(input, ".py"));
}

// A kernel that was launched alone, or replayed for its counters, had no other rank to wait for, unless it is NCCL's.
bool waits_for_other_gpus(const Observation& observation) {
  if (observation.simulation || !observation.buffers.empty()) return false;
  const bool ran_in_program =
      observation.timing.total_us || (observation.timing.launch_count && observation.counters.empty());
  return (ran_in_program || contains(lowercase(observation.name), "nccl")) && is_collective(observation.name);
}

// A report keeps each experiment's predicted time beside the measured one, and a simulation's shares of peak as shares
// of the predicted time.
void store_predictions(const Assessment& assessment, Observation& observation) {
  const auto& predicted_us = assessment.predicted_experiments_us;
  for (std::size_t index = 0; index < observation.experiments.size(); ++index)
    observation.experiments[index].predicted_time_us = index < predicted_us.size() ? predicted_us[index] : std::nullopt;
  if (observation.simulation && assessment.predicted_time_us)
    observation.simulation->set_duration(*assessment.predicted_time_us);
}

}  // namespace

void identify_kernels(Report& report, const ForEach& for_each) {
  assign_keys(report, for_each);
  for_each(report.kernels.size(), [&](std::size_t index) {
    KernelReport& kernel = report.kernels[index];
    kernel.observation.from_python |= runs_python(report.runs.at(kernel.run));
    kernel.observation.is_collective = waits_for_other_gpus(kernel.observation);
  });
}

void assess_all(Report& report, const std::vector<DeviceProfile>& other_devices) {
  identify_kernels(report);
  report.gate.reset();
  report.comparison.reset();
  for (KernelReport& kernel : report.kernels) {
    kernel.assessment = assess(kernel.observation, report.device_of(kernel), other_devices);
    store_predictions(kernel.assessment, kernel.observation);
  }
}

}  // namespace warpbound
