#include <algorithm>
#include <nlohmann/json.hpp>

#include "analyzer/inputs/binary.hpp"
#include "analyzer/inputs/launch_file.hpp"
#include "analyzer/inputs/ncu_export.hpp"
#include "analyzer/inputs/ncu_table.hpp"
#include "analyzer/traces/pytorch_trace.hpp"
#include "analyzer/workflows/analyze.hpp"
#include "analyzer/workflows/devices.hpp"
#include "analyzer/workflows/program_findings.hpp"
#include "reports/json_format.hpp"
#include "support/demangle.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/shared_library.hpp"

namespace warpbound {
namespace {

template <class Item, class Names>
void select(std::vector<Item>& items, const std::vector<std::string>& only, Names names_of_item) {
  if (only.empty()) return;
  std::vector<std::string> known;
  for (const Item& item : items) {
    for (const std::string& name : names_of_item(item)) {
      if (std::find(known.begin(), known.end(), name) == known.end()) known.push_back(name);
    }
  }
  for (const std::string& name : only) {
    if (std::find(known.begin(), known.end(), name) == known.end())
      throw InputError(concat("nothing is named '", name, "'", suggestion(name, known)));
  }
  std::erase_if(items, [&](const Item& item) {
    const std::vector<std::string> names = names_of_item(item);
    return std::find_first_of(names.begin(), names.end(), only.begin(), only.end()) == names.end();
  });
}

std::vector<std::string> names_of_kernel(const KernelReport& kernel) {
  const std::string name =
      function_name(kernel.observation.name.starts_with("_Z") ? kernel.observation.demangled : kernel.observation.name);
  const std::string head = name.substr(0, name.find('<'));
  return {head.substr(head.rfind(':') + 1), name, kernel.observation.name};
}

std::string export_with_ncu(const std::filesystem::path& path) {
  std::vector<std::filesystem::path> folders = toolkit_roots();
  for (auto& folder : folders) folder /= "bin";
  const auto ncu = find_program("ncu", folders);
  if (!ncu)
    throw MachineError(
        "only ncu can read this format, and it was not found. Export it with: ncu --import FILE --csv --page raw");
  const Finished finished = run_program(
      {.words = {*ncu, "--import", std::filesystem::absolute(path), "--csv", "--page", "raw", "--print-units", "base"},
       .environment = {"LC_ALL=C"}});
  if (!finished.succeeded) throw InputError(concat("ncu cannot read it: ", trim(finished.output).substr(0, 500)));
  return finished.output;
}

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

Report report_of(Recording recording, const AnalyzeOptions& options) {
  Report report{.runs = {{.command = "analyze"}}};
  for (const Recording::Device& device : recording.devices) {
    report.devices.push_back(options.device ? *options.device : profile_of(device, report.runs.front().notes));
  }
  for (Recording::Entry& entry : recording.launches)
    report.add(std::move(entry.observation), static_cast<int>(entry.device));
  return report;
}

Report report_of(Trace trace, const std::filesystem::path& path) {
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

void apply_device(Report& report, const DeviceProfile& device) {
  report.devices = {device};
  for (KernelReport& kernel : report.kernels) {
    Observation& observation = kernel.observation;
    const int recorded = compute_capability(observation.arch.value_or(""));
    if (observation.time_us && recorded != 0 && recorded != compute_capability(device.arch)) {
      throw InputError(concat("it was measured on ", *observation.arch, ", and --device is ", device.arch,
                              ". Without --device, -v predicts the times on other GPUs"));
    }
    if (recorded != compute_capability(device.arch)) observation.arch = device.arch;
    kernel.device = 0;
  }
}

Outcome reassess(Report report, const std::filesystem::path& path, const AnalyzeOptions& options) {
  if (options.measure.prove || options.measure.lines)
    throw InputError("--prove and --lines run the kernel, so they need its source or a launch file");
  if (options.device) apply_device(report, *options.device);
  select(report.kernels, options.only, names_of_kernel);
  for (Run& run : report.runs) {
    if (!run.input) run.input = path.filename();
    if (!options.only.empty()) {
      run.sweep.reset();
      run.program.reset();
    }
  }
  assess_all(report, builtin_profiles());
  if (options.only.empty()) summarize_programs(report);
  return {std::move(report)};
}

}  // namespace

bool is_kernel_file(const std::filesystem::path& path) {
  const std::string extension = lowercase(path.extension().string());
  return extension == ".cu" || extension == ".cuh" || extension == ".ptx" || extension == ".cubin" ||
         is_binary_with_kernels(path);
}

void select_launches(std::vector<Launch>& launches, const std::vector<std::string>& only) {
  select(launches, only, [](const Launch& launch) { return std::vector{launch.name}; });
}

std::vector<Launch> read_launch_file(const std::filesystem::path& path) {
  return with_context(path,
                      [&] { return read_launches(parse_json(decode_text(read_bytes(path))), path.parent_path()); });
}

Outcome analyze_file(const std::filesystem::path& path, const AnalyzeOptions& options) {
  std::vector<Launch> launches;
  std::optional<Outcome> recorded = with_context(path, [&]() -> std::optional<Outcome> {
    if (is_pytorch_trace(path)) return reassess(report_of(read_pytorch_trace(path), path), path, options);
    const bool is_ncu_report = path.extension() == ".ncu-rep" && std::filesystem::exists(path);
    std::string text = is_ncu_report ? export_with_ncu(path) : decode_text(read_bytes(path));
    if (has_ncu_table(text)) return reassess(report_of(read_ncu_export(text), options), path, options);
    if (!trim(text).empty() && !contains("{[/", trim(text).substr(0, 1))) {
      throw InputError("it is not a launch file, a report, or a CSV export of Nsight Compute (ncu --csv)");
    }
    const Json document = parse_json(std::move(text));
    if (is_report(document)) return reassess(read_report(document), path, options);
    launches = read_launches(document, path.parent_path());
    return std::nullopt;
  });
  return recorded ? std::move(*recorded) : analyze_launches(std::move(launches), options);
}

}  // namespace warpbound
