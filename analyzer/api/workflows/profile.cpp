#include "analyzer/api/workflows/profile.hpp"

#include <algorithm>
#include <random>
#include <set>

#include "analyzer/inputs/devices/profiles.hpp"
#include "models/base/errors.hpp"
#include "models/summaries/program_findings.hpp"
#include "reports/json/saved_reports.hpp"

#include "analyzer/api/workflows/program_title.hpp"
#include "analyzer/inputs/binary/cubin.hpp"
#include "analyzer/inputs/binary/stalled_lines.hpp"
#include "analyzer/profiler/recorder/stall_file.hpp"
#include "models/base/demangle.hpp"
#include "models/base/strings.hpp"
#include "models/summaries/assess_all.hpp"
#include "models/summaries/first_call.hpp"
#include "reports/json/format.hpp"
#include "support/ending/signal_forwarding.hpp"
#include "support/environment.hpp"
#include "support/files.hpp"
#include "support/process.hpp"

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
  // NVTX serves one tool. One that the user has named keeps it, unless a range is asked for.
  if (settings.nvtx_range || !environment_variable("NVTX_INJECTION64_PATH"))
    environment.push_back("NVTX_INJECTION64_PATH=" + library.string());
  return environment;
#else
  throw MachineError("this warpbound was built without the CUDA Toolkit, so it cannot profile");
#endif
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

// A process that is killed while it saves leaves its draft.
void remove_drafts(const ProfileSettings& settings) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(settings.folder)) {
    const std::string name = entry.path().filename();
    if (name.ends_with(kDraftEnding) && contains(name, concat("-", settings.run_tag, ".json.")))
      fs::remove(entry.path(), ignored);
  }
}

void add_stalled_lines(const fs::path& folder, const fs::path& process_file, Report& report) {
  const fs::path file = stall_file_of(folder, process_file);
  if (!fs::exists(file)) return;
  for (const KernelStalls& stalls : read_stalls(file)) {
    Observation& kernel = report.kernels.at(stalls.kernel).observation;
    try {
      if (fs::exists(folder / stalls.cubin))
        kernel.lines = stalled_lines(stalls.addresses, read_bytes(folder / stalls.cubin));
      if (kernel.lines.empty()) throw InputError("the code was not compiled with -lineinfo");
      add_source_text(kernel.lines);
    } catch (const Error& error) {
      kernel.notes.push_back(concat("No source lines: ", error.what(), "."));
    }
  }
}

// By their symbols and registers, since another module may hold an optimised kernel of the same name.
using DebugBuilds = std::set<std::pair<std::string, int>>;

// A launch's record rounds them up.
int recorded_registers(const Resources& resources) {
  constexpr int fewest = 16;
  return std::max(fewest, resources.registers.value_or(0));
}

DebugBuilds debug_builds_in(const fs::path& folder) {
  DebugBuilds kernels;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() != ".cubin") continue;
    try {
      const std::string bytes = read_bytes(entry.path());
      for (const CompiledKernel& kernel : read_cubin(ByteView(bytes)).kernels) {
        if (kernel.resources.debug_build) kernels.emplace(kernel.symbol, recorded_registers(kernel.resources));
      }
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the recording is worth having without this one
    }
  }
  return kernels;
}

void compare_with_first_call(ProfileSettings settings, Report& report) {
  settings.run_tag = kFirstCallTag;
  for (const fs::path& file : files_of_run(settings)) note_other_work_in_first_call(load_report(file), report);
}

// The library saves only what it saw; judging it would take the program's time.
Report finish_process(const fs::path& file, const ProfileSettings& settings, const DebugBuilds& debug_builds) {
  Report report = load_report(file);
  if (settings.extent == Extent::function) compare_with_first_call(settings, report);
  if (settings.lines_folder) add_stalled_lines(*settings.lines_folder, file, report);
  for (KernelReport& kernel : report.kernels) {
    Observation& observation = kernel.observation;
    observation.demangled = demangle(observation.name);
    observation.resources.debug_build =
        debug_builds.contains({observation.name, recorded_registers(observation.resources)});
  }
  for (Run& run : report.runs) {
    if (run.program && !run.program->complete)
      run.notes.emplace_back("The process did not exit in the usual way, so its last moments may be missing.");
  }
  assess_all(report, builtin_profiles());
  summarize_programs(report);
  return report;
}

}  // namespace

Report judge_recordings(const ProfileSettings& settings, bool keeps_verdicts) {
  const DebugBuilds debug_builds = settings.cubin_folder ? debug_builds_in(*settings.cubin_folder) : DebugBuilds{};
  std::vector<Report> reports;
  for (const fs::path& file : files_of_run(settings)) {
    Report& report = reports.emplace_back(finish_process(file, settings, debug_builds));
    try {
      if (keeps_verdicts) write_file(file, report_json(report));
    } catch (const Error& error) {
      report.runs.at(0).notes.push_back(concat("The process's own file holds no verdicts: ", error.what(), "."));
    }
  }
  const auto order = [](const Report& report) {
    return std::pair(report.runs.at(0).rank, report.runs.at(0).program.value_or(ProgramSummary{}).process);
  };
  std::sort(reports.begin(), reports.end(), [&](const Report& a, const Report& b) { return order(a) < order(b); });
  return merge_reports(std::move(reports));
}

Profiled profile_program(const std::vector<std::string>& words, ProfileSettings settings, const fs::path& warpbound) {
  validate(settings);
  std::optional<TemporaryFolder> temporary;
  const fs::path folder = settings.folder.empty() ? temporary.emplace().path() : fs::absolute(settings.folder);
  std::error_code ignored;
  fs::create_directories(folder, ignored);
  check_writable(folder / "warpbound.json");
  settings.folder = folder;
  const TemporaryFolder for_code;
  settings.cubin_folder = for_code.path();
  if (settings.lines_folder) settings.lines_folder = for_code.path();
  constexpr std::size_t longest_command = 200;
  settings.command = shortened(program_title(words), longest_command);
  settings.run_tag = std::to_string(std::random_device()());

  Profiled profiled{.wait_status =
                        run_forwarding_signals({.words = words, .environment = environment_for(settings, warpbound)})};
  remove_drafts(settings);
  profiled.report = judge_recordings(settings, !temporary);
  return profiled;
}

}  // namespace warpbound
