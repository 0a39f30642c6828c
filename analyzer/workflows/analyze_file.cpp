#include <nlohmann/json.hpp>
#include <variant>

#include "analyzer/inputs/binary.hpp"
#include "analyzer/inputs/launch_file.hpp"
#include "analyzer/inputs/ncu_table.hpp"
#include "analyzer/inputs/text_kind.hpp"
#include "analyzer/traces/pytorch_trace.hpp"
#include "analyzer/workflows/analyze.hpp"
#include "analyzer/workflows/devices.hpp"
#include "analyzer/workflows/imports.hpp"
#include "analyzer/workflows/program_findings.hpp"
#include "analyzer/workflows/selection.hpp"
#include "models/strings.hpp"
#include "reports/json_format.hpp"
#include "support/json_file.hpp"

namespace warpbound {
namespace {

// A comment may read like a table's header, and a program's output before a table may begin like JSON.
bool is_json(const std::string& text) {
  try {
    return begins_like_json(text) && !parse_json(text).is_null();
  } catch (const Error&) {
    return false;
  }
}

// Launches to make, or launches that were recorded.
using Contents = std::variant<std::vector<Launch>, Report>;

Contents read_contents(const std::filesystem::path& path, const std::optional<DeviceProfile>& device) {
  if (is_pytorch_trace(path)) return import_pytorch_trace(path);
  const bool is_ncu_report = path.extension() == ".ncu-rep" && std::filesystem::exists(path);
  std::string text = is_ncu_report ? export_with_ncu(path) : decode_text(read_bytes(path));
  if (has_ncu_table(text) && !is_json(text)) return import_ncu_export(text, device);
  if (lowercase(path.extension().string()) != ".json" && !trim(text).empty() &&
      !contains("{[/", trim(text).substr(0, 1))) {
    throw InputError("it is not a launch file, a report, or a CSV export of Nsight Compute (ncu --csv)");
  }
  Contents contents;
  read_json(std::move(text), [&](const Json& document) {
    contents = is_report(document) ? Contents(read_report(document)) : read_launches(document, path.parent_path());
  });
  return contents;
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
  select_kernels(report.kernels, options.only);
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
         is_binary_file(path);
}

std::vector<Launch> read_launch_file(const std::filesystem::path& path) {
  return read_json_file(path, [&](const Json& document) { return read_launches(document, path.parent_path()); });
}

Outcome analyze_file(const std::filesystem::path& path, const AnalyzeOptions& options) {
  Contents contents = with_context(path, [&] { return read_contents(path, options.device); });
  if (auto* launches = std::get_if<std::vector<Launch>>(&contents))
    return analyze_launches(std::move(*launches), options);
  return with_context(path, [&] { return reassess(std::get<Report>(std::move(contents)), path, options); });
}

}  // namespace warpbound
