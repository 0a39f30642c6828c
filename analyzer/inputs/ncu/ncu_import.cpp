#include "analyzer/inputs/ncu/ncu_import.hpp"

#include "analyzer/devices/profiles.hpp"
#include "analyzer/inputs/ncu/ncu_export.hpp"
#include "models/base/errors.hpp"
#include "models/base/strings.hpp"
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
