#include "models/report.hpp"

#include <map>

#include "models/arithmetic.hpp"
#include "models/strings.hpp"

namespace warpbound {
namespace {

// The mangled name of a kernel in an anonymous namespace changes with the build folder; the demangled one does not.
std::string base_key(const Observation& observation) {
  const bool named_by_compiler = observation.name.starts_with("_Z") && !observation.demangled.empty();
  std::string key = named_by_compiler ? observation.demangled : observation.name;
  if (observation.arch) key += "@" + *observation.arch;
  for (const auto& [name, value] : observation.parameters) key += concat(" ", name, "=", value);
  return key;
}

}  // namespace

void Report::add(Observation observation, std::optional<int> device) {
  kernels.push_back(
      {.device = device, .run = static_cast<int>(runs.size()) - 1, .observation = std::move(observation)});
}

void assess_all(Report& report, const std::vector<DeviceProfile>& other_devices) {
  std::map<std::string, int> uses;
  for (KernelReport& kernel : report.kernels) {
    kernel.key = base_key(kernel.observation);
    const int use = ++uses[kernel.key];
    if (use > 1) kernel.key += concat("#", use);
    kernel.assessment = assess(kernel.observation, report.device_of(kernel), other_devices);
  }
}

SweepSummary summarize_sweep(const Report& report) {
  std::vector<int> correct;
  std::vector<double> spreads;
  for (int index = 0; index < std::ssize(report.kernels); ++index) {
    const KernelReport& kernel = report.kernels[index];
    const Observation& point = kernel.observation;
    if (kernel.run + 1 != std::ssize(report.runs) || !point.time_us || point.matches_reference == false) continue;
    correct.push_back(index);
    if (point.timing.spread) spreads.push_back(*point.timing.spread);
  }
  SweepSummary summary;
  if (correct.empty()) return summary;
  const auto time_of = [&](int index) { return *report.kernels[index].observation.time_us; };
  summary.best =
      *std::min_element(correct.begin(), correct.end(), [&](int a, int b) { return time_of(a) < time_of(b); });
  if (!spreads.empty()) summary.noise = quantile(spreads, 0.5);
  for (const int index : correct) {
    const bool ties = time_of(index) <= time_of(*summary.best) * (1 + summary.noise.value_or(0));
    if (ties && index != summary.best) summary.ties.push_back(index);
  }
  return summary;
}

}  // namespace warpbound
