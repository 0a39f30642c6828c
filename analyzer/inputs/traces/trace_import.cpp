#include "analyzer/inputs/traces/trace_import.hpp"

#include <algorithm>
#include <map>

#include "analyzer/inputs/devices/recorded_gpu.hpp"
#include "analyzer/inputs/traces/nvprof_metrics.hpp"
#include "models/base/demangle.hpp"
#include "models/base/lists.hpp"
#include "models/base/strings.hpp"
#include "models/data/gpu_names.hpp"

namespace warpbound {
namespace {

constexpr std::size_t kMostGpus = 512;

struct KnownGpu {
  std::optional<int> device;  // An index into the report's devices.
  std::optional<std::string> arch;
};

int place_of(const DeviceProfile& profile, Report& report) {
  const auto same = std::find_if(report.devices.begin(), report.devices.end(), [&](const DeviceProfile& other) {
    return other.name == profile.name && other.display_name == profile.display_name &&
           other.sm_count == profile.sm_count && other.sm_clock_mhz == profile.sm_clock_mhz;
  });
  if (same != report.devices.end()) return static_cast<int>(same - report.devices.begin());
  report.devices.push_back(profile);
  return static_cast<int>(report.devices.size()) - 1;
}

KnownGpu identify(const TracedGpu& gpu, const std::optional<DeviceProfile>& given, Report& report) {
  Run& run = report.runs.back();
  if (!gpu.name.empty()) add_once(run.gpus, gpu.name);
  if (gpu.is_foreign) {
    if (given) throw InputError(concat("it was measured on ", gpu.name, ", and --device is ", given->display_name));
    add_once(run.notes, concat(gpu.name, " is not an NVIDIA GPU, so only its times are shown."));
    return {};
  }
  std::vector<std::string> notes;
  const auto profile = recorded_profile(gpu.attributes, given, notes);
  for (const std::string& note : notes) add_once(run.notes, note);
  if (profile) return {place_of(*profile, report), profile->arch};

  const int capability = gpu.attributes.capability != 0 ? gpu.attributes.capability
                                                        : capability_of_gpu(gpu.attributes.display_name).value_or(0);
  const std::string arch = concat("sm_", capability);
  add_once(run.notes, gpu.name.empty()
                          ? "The file does not name its GPU: name it with --device."
                          : concat("No profile is known to fit '", gpu.name, "': give one with --device."));
  return {.arch = find_architecture(arch) != nullptr ? std::optional(arch) : std::nullopt};
}

}  // namespace

Report import_traces(std::vector<Trace> traces, const std::optional<DeviceProfile>& given) {
  Report report;
  for (Trace& trace : traces) {
    report.runs.push_back({.command = "analyze",
                           .host = trace.host,
                           .rank = trace.rank,
                           .program = trace.program,
                           .notes = trace.notes,
                           .unread = trace.unread,
                           .concurrent = trace.concurrent});
    std::map<int, KnownGpu> known;
    bool could_count = true;
    for (auto& [number, observation] : trace.kernels) {
      if (!known.contains(number)) known[number] = identify(trace.devices[number], given, report);
      if (known.size() > kMostGpus) throw InputError(concat("a process in it has more than ", kMostGpus, " GPUs"));
      const KnownGpu& gpu = known[number];
      observation.arch = gpu.arch;
      observation.demangled = demangle(observation.name);
      if (gpu.device) add_dram_share(report.devices[*gpu.device], observation);
      could_count = could_count && trace.program && observation.counters.empty() && !trace.devices[number].is_foreign;
      report.add(std::move(observation), gpu.device);
    }
    if (could_count) {
      report.runs.back().notes.emplace_back(
          "A trace has no counters. For verdicts, run the program under: warpbound profile -- PROGRAM");
    }
  }
  return report;
}

}  // namespace warpbound
