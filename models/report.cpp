#include "models/report.hpp"

#include <map>
#include <set>

#include "models/arithmetic.hpp"
#include "models/kernel_identity.hpp"
#include "models/strings.hpp"

namespace warpbound {
namespace {

void number_repeats(const std::vector<KernelReport*>& kernels) {
  std::set<std::string> taken;
  for (const KernelReport* kernel : kernels) taken.insert(kernel->key);
  std::map<std::string, int> uses;
  for (KernelReport* kernel : kernels) {
    int& use = uses[kernel->key];
    if (++use == 1) continue;
    while (!taken.insert(concat(kernel->key, "#", use)).second) ++use;
    kernel->key += concat("#", use);
  }
}

}  // namespace

std::vector<std::vector<const KernelReport*>> Report::kernels_by_run() const {
  std::vector<std::vector<const KernelReport*>> by_run(runs.size());
  for (const KernelReport& kernel : kernels) by_run.at(kernel.run).push_back(&kernel);
  return by_run;
}

void Report::add(Observation observation, std::optional<int> device) {
  kernels.push_back(
      {.device = device, .run = static_cast<int>(runs.size()) - 1, .observation = std::move(observation)});
}

void assign_keys(Report& report) {
  // A parallel build prints its files in any order.
  std::multimap<std::string, KernelReport*> by_file;
  for (KernelReport& kernel : report.kernels) {
    kernel.key = base_key(kernel.observation);
    by_file.emplace(file_tag(kernel.observation), &kernel);
  }
  std::vector<KernelReport*> ordered;
  for (const auto& entry : by_file) ordered.push_back(entry.second);
  number_repeats(ordered);
}

void make_keys_unique(Report& report) {
  std::vector<KernelReport*> ordered;
  for (KernelReport& kernel : report.kernels) ordered.push_back(&kernel);
  number_repeats(ordered);
}

void assess_all(Report& report, const std::vector<DeviceProfile>& other_devices) {
  assign_keys(report);
  report.gate.reset();
  report.comparison.reset();
  for (KernelReport& kernel : report.kernels) {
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
