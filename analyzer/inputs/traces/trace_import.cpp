#include "analyzer/inputs/traces/trace_import.hpp"

#include <map>

#include "analyzer/devices/profiles.hpp"
#include "analyzer/inputs/traces/pytorch_trace.hpp"
#include "models/base/strings.hpp"

namespace warpbound {

Report import_pytorch_trace(const std::filesystem::path& path) {
  Trace trace = read_pytorch_trace(path);
  Report report{.runs = {{.command = "analyze",
                          .input = path.filename(),
                          .rank = trace.rank,
                          .program = trace.program,
                          .notes = trace.notes}}};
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

}  // namespace warpbound
