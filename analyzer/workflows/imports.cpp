#include "analyzer/workflows/imports.hpp"

#include "analyzer/inputs/ncu_export.hpp"
#include "analyzer/traces/pytorch_trace.hpp"
#include "analyzer/workflows/devices.hpp"
#include "models/errors.hpp"
#include "models/strings.hpp"
#include "support/process.hpp"
#include "support/toolkit.hpp"

namespace warpbound {
namespace {

DeviceProfile profile_of(const Recording::Device& recorded, std::vector<std::string>& notes) {
  const DeviceAttributes& gpu = recorded.attributes;
  const auto unidentified = [] {
    return InputError("the export does not say enough about its GPU: name it with --device");
  };
  if (gpu.capability == 0 || gpu.sm_count == 0 || gpu.sm_clock_mhz == 0) throw unidentified();
  DeviceProfile profile = profile_for(gpu, notes);
  if (profile.source != ProfileSource::attributes && gpu.display_name.empty()) {
    notes.push_back(
        concat("The export names no GPU; its architecture, SMs and memory clock are those of the ", profile.name, "."));
  }
  if (!profile.dram.peak_gb_per_s) profile.dram.peak_gb_per_s = recorded.dram_peak_gb_per_s;
  if (!profile.dram.peak_gb_per_s) throw unidentified();
  if (profile.display_name.empty()) profile.display_name = concat("an ", profile.arch, " GPU");
  return profile;
}

}  // namespace

Report import_ncu_export(std::string_view text, const std::optional<DeviceProfile>& device) {
  Recording recording = read_ncu_export(text);
  Report report{.runs = {{.command = "analyze"}}};
  for (const Recording::Device& recorded : recording.devices) {
    report.devices.push_back(device ? *device : profile_of(recorded, report.runs.front().notes));
  }
  for (Recording::Entry& entry : recording.launches)
    report.add(std::move(entry.observation), static_cast<int>(entry.device));
  return report;
}

Report import_pytorch_trace(const std::filesystem::path& path) {
  Trace trace = read_pytorch_trace(path);
  Report report{
      .runs = {{.command = "analyze", .input = path.filename(), .rank = trace.rank, .program = trace.program}}};
  std::map<int, int> known_devices;
  for (const auto& [index, gpu] : trace.devices) {
    // A trace has no clocks or bus width to build a profile from.
    const DeviceProfile* profile = find_builtin_profile(gpu.display_name);
    if (profile == nullptr || profile->sm_count != gpu.sm_count) continue;
    if (report.devices.empty() || report.devices.back().name != profile->name) report.devices.push_back(*profile);
    known_devices[index] = static_cast<int>(report.devices.size()) - 1;
  }
  for (auto& [gpu, observation] : trace.kernels) {
    if (trace.devices.contains(gpu)) observation.arch = concat("sm_", trace.devices[gpu].capability);
    report.add(std::move(observation), known_devices.contains(gpu) ? std::optional(known_devices[gpu]) : std::nullopt);
  }
  report.runs.front().notes.emplace_back(
      "A trace has no counters. For verdicts, run the program under: warpbound profile -- PROGRAM");
  return report;
}

std::string export_with_ncu(const std::filesystem::path& path) {
  const auto ncu = find_toolkit_program("ncu");
  if (!ncu)
    throw MachineError(
        "only ncu can read this format, and it was not found. Export it with: ncu --import FILE --csv --page raw");
  const Finished finished = run_program(
      {.words = {*ncu, "--import", std::filesystem::absolute(path), "--csv", "--page", "raw", "--print-units", "base"},
       .environment = {"LC_ALL=C"}});
  if (!finished.succeeded) throw InputError(concat("ncu cannot read it: ", trim(finished.output).substr(0, 500)));
  return finished.output;
}

}  // namespace warpbound
