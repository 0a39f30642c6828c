#include "analyzer/inputs/ncu/ncu_import.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "analyzer/inputs/devices/recorded_gpu.hpp"
#include "analyzer/inputs/ncu/ncu_csv.hpp"
#include "analyzer/inputs/ncu/ncu_device.hpp"
#include "analyzer/inputs/ncu/ncu_observation.hpp"
#include "analyzer/inputs/ncu/ncu_text.hpp"
#include "models/base/errors.hpp"
#include "models/base/strings.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/toolkit.hpp"

namespace warpbound {
namespace {

struct ExportedGpu {
  std::vector<const NcuLaunch*> launches;
  DeviceAttributes attributes;
  std::optional<int> profile;  // An index into the report's devices.
};

// Joined exports may each have a device 0.
using GpuKey = std::pair<std::string, std::optional<double>>;
GpuKey gpu_key(const NcuLaunch& launch) {
  return {join({launch.device, launch.capability, launch.device_name}, " "), launch.get("launch__sm_count")};
}

void identify(ExportedGpu& gpu, const std::optional<DeviceProfile>& given, Report& report) {
  Run& run = report.runs.front();
  gpu.attributes = gpu_of(gpu.launches);
  if (gpu.attributes.capability == 0 && !given)
    gpu.attributes.capability = implied_capability(gpu.attributes, *gpu.launches.front());
  if (!gpu.attributes.display_name.empty()) run.gpus.push_back(gpu.attributes.display_name);
  if (auto profile = recorded_profile(gpu.attributes, given, run.notes)) {
    gpu.profile = static_cast<int>(report.devices.size());
    report.devices.push_back(std::move(*profile));
  } else {
    run.notes.emplace_back(
        "The export does not say enough about its GPU: name it with --device for gains and what-ifs.");
  }
}

std::string raw_page_of(const std::filesystem::path& path, const std::vector<std::string>& flags) {
  const auto ncu = find_toolkit_program("ncu");
  if (!ncu)
    throw MachineError(
        "only ncu can read this format, and it was not found. Export it with: ncu --import FILE --page raw");
  const TemporaryFolder folder;
  std::vector<std::string> words{*ncu, "--import", std::filesystem::absolute(path), "--page", "raw"};
  words.insert(words.end(), flags.begin(), flags.end());
  const Finished finished =
      run_program({.words = words, .environment = {"LC_ALL=C", "TMPDIR=" + folder.path().string()}});
  if (!finished.succeeded) throw InputError(concat("ncu cannot read it: ", shortened(trim(finished.output), 500)));
  return finished.output;
}

}  // namespace

Report import_ncu_export(std::string_view text, const std::optional<DeviceProfile>& device) {
  std::vector<NcuLaunch> launches = has_ncu_csv(text) ? read_ncu_csv(text) : read_ncu_text(text);
  const std::string complaint = ncu_complaint(text);
  if (launches.empty()) {
    if (!has_ncu_messages(text) && complaint.empty()) throw InputError("the export holds no launch");
    throw InputError(complaint.empty()
                         ? "the export holds no launch; if ncu was given -o, analyze the .ncu-rep that it wrote"
                         : "the export holds no launch, and ncu said: " + complaint);
  }
  Report report{.runs = {{.command = "analyze"}}};
  if (!complaint.empty()) report.runs.front().unread.push_back("launches may be missing, since ncu said: " + complaint);
  if (std::ranges::all_of(launches, [](const NcuLaunch& launch) { return launch.metrics.empty(); }))
    report.runs.front().notes.emplace_back("The export holds none of the metrics that a verdict rests on.");

  std::map<GpuKey, ExportedGpu> gpus;
  for (const NcuLaunch& launch : launches) gpus[gpu_key(launch)].launches.push_back(&launch);
  for (auto& entry : gpus) identify(entry.second, device, report);
  report.kernels.reserve(launches.size());
  for (NcuLaunch& launch : launches) {
    const ExportedGpu& gpu = gpus.at(gpu_key(launch));
    const DeviceProfile* profile = gpu.profile ? &report.devices[*gpu.profile] : nullptr;
    with_context(concat("launch ", report.kernels.size()),
                 [&] { report.add(observation_of(launch, gpu.attributes, profile), gpu.profile); });
    launch = {};  // This frees the launch, so that a large export is not held twice.
  }
  return report;
}

Report import_ncu_report(const std::filesystem::path& path, const std::optional<DeviceProfile>& device) {
  Report report = import_ncu_export(raw_page_of(path, {"--csv", "--print-units", "base"}), device);
  // Only the text output warns of a debug build; the CSV does not.
  std::set<std::string> debug_builds;
  for (const NcuLaunch& launch : read_ncu_text(raw_page_of(path, {"--metrics", "launch__grid_size"}))) {
    if (launch.is_debug_build) debug_builds.insert(launch.kernel);
  }
  for (KernelReport& kernel : report.kernels)
    kernel.observation.resources.debug_build = debug_builds.contains(kernel.observation.name);
  return report;
}

}  // namespace warpbound
