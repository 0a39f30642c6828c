#include "analyzer/workflows/profile.hpp"

#include <algorithm>
#include <random>

#include "analyzer/devices/profiles.hpp"
#include "models/base/errors.hpp"
#include "models/summaries/program_findings.hpp"
#include "reports/json/saved_reports.hpp"

#include "models/base/demangle.hpp"
#include "models/base/strings.hpp"
#include "models/summaries/assess_all.hpp"
#include "reports/json/format.hpp"
#include "support/files.hpp"
#include "support/kernel_filter.hpp"
#include "support/process.hpp"
#include "support/signals.hpp"

#if WARPBOUND_HAS_CUDA
#include "analyzer/cupti/cupti.hpp"
#endif

namespace warpbound {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> environment_for([[maybe_unused]] const ProfileSettings& settings,
                                         [[maybe_unused]] const fs::path& warpbound) {
#if WARPBOUND_HAS_CUDA
  const fs::path library = warpbound.parent_path().parent_path() / "lib/warpbound/libwarpbound_inject.so";
  if (!fs::exists(library)) throw MachineError(concat("this installation lacks ", library.string()));
  std::vector<std::string> environment{"CUDA_INJECTION64_PATH=" + library.string(),
                                       concat(kSettingsVariable, "=", settings_text(settings))};
  // By bare name, so that it is the CUPTI which the process has loaded by then, the program's own if it brings one.
  if (settings.nvtx_range) environment.push_back(concat("NVTX_INJECTION64_PATH=libcupti.so.", CUDA_VERSION / 1000));
  return environment;
#else
  throw MachineError("this warpbound was built without the CUDA Toolkit, so it cannot profile");
#endif
}

void validate(const ProfileSettings& settings) {
  constexpr std::size_t most_metrics = 32;
  if (settings.metrics.size() > most_metrics) throw InputError("--metric may be given at most 32 times");
  if (!settings.counters && (settings.replay || !settings.metrics.empty()))
    throw InputError("--timing-only leaves nothing to replay or count");
  if (settings.kernel) KernelFilter{*settings.kernel};  // NOLINT(bugprone-unused-raii): it throws for a bad pattern
}

// Listed before any is written again, which on some file systems would list it twice.
std::vector<fs::path> files_of_run(const ProfileSettings& settings) {
  std::vector<fs::path> files;
  for (const auto& entry : fs::directory_iterator(settings.folder)) {
    if (entry.path().filename().string().ends_with(concat("-", settings.run_tag, ".json")))
      files.push_back(entry.path());
  }
  return files;
}

// The library saves only what it saw; judging it would take the program's time.
Report finish_process(const fs::path& file) {
  Report report = load_report(file);
  for (KernelReport& kernel : report.kernels) kernel.observation.demangled = demangle(kernel.observation.name);
  for (Run& run : report.runs) {
    if (run.program && !run.program->complete)
      run.notes.emplace_back("The process did not exit in the usual way, so its last moments may be missing.");
  }
  assess_all(report, builtin_profiles());
  summarize_programs(report);
  return report;
}

}  // namespace

Profiled profile_program(const std::vector<std::string>& words, ProfileSettings settings, const fs::path& warpbound) {
  validate(settings);
  std::optional<TemporaryFolder> temporary;
  const fs::path folder = settings.folder.empty() ? temporary.emplace().path() : fs::absolute(settings.folder);
  std::error_code ignored;
  fs::create_directories(folder, ignored);
  check_writable(folder / "warpbound.json");
  settings.folder = folder;
  constexpr std::size_t longest_command = 200;
  settings.command = join(words, " ").substr(0, longest_command);
  settings.run_tag = std::to_string(std::random_device()());

  Profiled profiled{.wait_status =
                        run_passing_signals({.words = words, .environment = environment_for(settings, warpbound)})};
  std::vector<Report> reports;
  for (const fs::path& file : files_of_run(settings)) {
    Report& report = reports.emplace_back(finish_process(file));
    try {
      if (!temporary) write_file(file, report_json(report));
    } catch (const Error& error) {
      report.runs.at(0).notes.push_back(concat("The process's own file holds no verdicts: ", error.what(), "."));
    }
  }
  const auto order = [](const Report& report) {
    return std::pair(report.runs.at(0).rank, report.runs.at(0).program.value_or(ProgramSummary{}).process);
  };
  std::sort(reports.begin(), reports.end(), [&](const Report& a, const Report& b) { return order(a) < order(b); });
  profiled.report = merge_reports(std::move(reports));
  return profiled;
}

}  // namespace warpbound
