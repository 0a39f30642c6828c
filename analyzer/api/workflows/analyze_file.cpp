#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "analyzer/api/workflows/analyze.hpp"
#include "analyzer/inputs/devices/profiles.hpp"
#include "analyzer/inputs/devices/recorded_gpu.hpp"
#include "analyzer/launch/files/launch_file.hpp"
#include "models/base/strings.hpp"
#include "models/summaries/assess_all.hpp"
#include "models/summaries/program_findings.hpp"
#include "models/summaries/selection.hpp"

namespace warpbound {
namespace {

// A time belongs to the GPU that it was taken on, which another profile of that GPU may describe better.
void refuse_other_gpu(const Observation& observation, const DeviceProfile* own, const DeviceProfile& device) {
  if (observation.simulation && own != nullptr && own->name != device.name)
    throw InputError(concat("it was simulated for ", own->name, ": simulate its source again for ", device.name));
  if (!observation.time_us) return;
  DeviceAttributes gpu{.capability = capability_of(observation)};
  if (own != nullptr)
    gpu = {.display_name = own->display_name, .capability = gpu.capability, .sm_count = own->sm_count};
  refuse_contradiction(gpu, device);
}

void apply_device(Report& report, const DeviceProfile& device) {
  for (const KernelReport& kernel : report.kernels)
    refuse_other_gpu(kernel.observation, report.device_of(kernel), device);
  report.devices = {device};
  for (KernelReport& kernel : report.kernels) {
    Observation& observation = kernel.observation;
    if (capability_of(observation) != compute_capability(device.arch)) observation.arch = device.arch;
    kernel.device = 0;
  }
}

Outcome reassess(Report report, const std::filesystem::path& path, const AnalyzeOptions& options) {
  if (options.measure.prove || options.measure.lines)
    throw InputError("--prove and --lines run the kernel, so they need its source or a launch file");
  // First, so that a row has the key and the label that it has in the whole report.
  assess_all(report, builtin_profiles());
  select_kernels(report.kernels, options.only);
  for (Run& run : report.runs) {
    if (!run.input) run.input = path.filename();
    if (!options.only.empty()) {
      run.sweep.reset();
      if (run.program && !run.program->complete)
        run.unread.emplace_back("The process ended before all its records were written.");
      run.program.reset();
    }
  }
  if (options.only.empty()) summarize_programs(report);
  return {std::move(report)};
}

// A launch that names only its source gets its kernel's name from the compiler, so it is chosen afterwards.
Outcome analyze_launch_file(const std::filesystem::path& path, AnalyzeOptions options) {
  std::vector<LaunchEntry> launches = read_launch_file(path);
  const bool has_unnamed = std::ranges::any_of(launches, [](const LaunchEntry& launch) { return launch.name.empty(); });
  const auto is_named = [&](const std::string& name) {
    return std::ranges::count(launches, name, &LaunchEntry::name) > 0;
  };
  if (!has_unnamed || std::ranges::all_of(options.only, is_named))
    return analyze_launches(std::move(launches), options);
  const std::vector<std::string> only = std::exchange(options.only, {});
  Outcome outcome = analyze_launches(std::move(launches), options);
  select_kernels(outcome.report.kernels, only);
  return outcome;
}

}  // namespace

Outcome analyze_file(const Input& input, const AnalyzeOptions& options) {
  if (input.kind == InputKind::launches) return analyze_launch_file(input.path, options);
  return with_context(input.path, [&] {
    if (input.read == nullptr) refuse_as_run(input.path);
    Report report = input.read(input.path, options.device);
    // A recording's reader has weighed --device against what the file says.
    if (options.device && (input.kind == InputKind::report || report.devices.empty()))
      apply_device(report, *options.device);
    return reassess(std::move(report), input.path, options);
  });
}

}  // namespace warpbound
