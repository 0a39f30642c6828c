#include <algorithm>
#include <random>
#include <set>

#include "analyzer/api/program_title.hpp"
#include "analyzer/api/requests.hpp"
#include "analyzer/api/workflows/program_build.hpp"
#include "analyzer/api/workflows/simulated_launch.hpp"
#include "analyzer/inputs/binary/cubin.hpp"
#include "analyzer/inputs/binary/stalled_lines.hpp"
#include "analyzer/inputs/binary/triton_metadata.hpp"
#include "analyzer/inputs/devices/profiles.hpp"
#include "analyzer/inputs/text/source_quotes.hpp"
#include "analyzer/profiler/recorder/stall_file.hpp"
#include "models/base/demangle.hpp"
#include "models/base/errors.hpp"
#include "models/base/strings.hpp"
#include "models/summaries/assess_all.hpp"
#include "models/summaries/first_call.hpp"
#include "models/summaries/program_findings.hpp"
#include "reports/json/format.hpp"
#include "reports/json/saved_reports.hpp"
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

// The files are listed before any is rewritten, because some file systems would list a rewritten file twice.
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

void quote_callers(Report& report) {
  SourceQuotes quotes;
  const auto quote = [&](Caller& caller) { caller.source = quotes.line_of(caller.file, caller.line); };
  for (KernelReport& kernel : report.kernels) std::ranges::for_each(kernel.observation.callers, quote);
  for (Run& run : report.runs) {
    if (!run.program || !run.program->step) continue;
    for (StepOperation& operation : run.program->step->operations) {
      if (operation.caller) quote(*operation.caller);
    }
  }
}

// Debug builds are known by symbol and registers, since another module may hold an optimised kernel of the same name.
using DebugBuilds = std::set<std::pair<std::string, int>>;

// CUPTI's record of a launch never shows fewer than 16 registers.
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

// The injected library saves only observations, because assessing them would slow the program down.
Report finish_process(const fs::path& file, const ProfileSettings& settings, const DebugBuilds& debug_builds) {
  Report report = load_report(file);
  if (settings.is_of_function()) compare_with_first_call(settings, report);
  if (settings.lines) add_stalled_lines(settings.code_folder, file, report);
  quote_callers(report);
  const TritonKernels triton_kernels(settings.triton_files);
  for (KernelReport& kernel : report.kernels) {
    Observation& observation = kernel.observation;
    observation.tiling = triton_kernels.tiling_of(observation);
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

// Assesses and joins the reports that the injected library has left in the settings' folder.
Report judge_recordings(const ProfileSettings& settings, bool updates_files) {
  const DebugBuilds debug_builds = debug_builds_in(settings.code_folder);
  std::vector<Report> reports;
  for (const fs::path& file : files_of_run(settings)) {
    Report& report = reports.emplace_back(finish_process(file, settings, debug_builds));
    try {
      if (updates_files) write_file(file, report_json(report));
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

// As on Linux itself, under WSL, and on a Jetson.
bool has_gpu_file() {
  std::error_code ignored;
  return std::ranges::any_of(std::array{"/dev/nvidiactl", "/dev/dxg", "/dev/nvgpu"},
                             [&](const char* file) { return fs::exists(file, ignored); });
}

// Explains why a profile has no kernel, as far as that is known.
Error empty_profile_error(const Report& report, const ProfileSettings& settings) {
  for (const Run& run : report.runs) {
    if (!run.notes.empty()) return MachineError("no kernel was captured. " + join(run.notes, " "));
  }
  const bool filters = settings.kernel || settings.nvtx_range || settings.skip > 0;
  const bool is_own_process = settings.extent != Extent::program;
  if (!is_own_process && !has_gpu_file() && can_simulate_programs())
    return InputError(
        "no kernel was captured: this machine has no NVIDIA GPU. Without the flags that measure, the program is "
        "simulated");
  return InputError(concat("no kernel was captured: the ", name_of(settings.extent), " launched none",
                           filters ? " that --kernel, --nvtx and --skip let through" : "",
                           is_own_process ? ". Copies and memsets are not kernels"
                                          : ", or it found no GPU; warpbound doctor checks this machine"));
}

Answer measured_answer(ProfileSettings settings, const fs::path& warpbound, const std::vector<std::string>& words,
                       const std::string& title) {
  std::optional<TemporaryFolder> temporary;
  const fs::path folder = settings.folder.empty() ? temporary.emplace().path() : fs::absolute(settings.folder);
  std::error_code ignored;
  fs::create_directories(folder, ignored);
  check_writable(folder / "warpbound.json");
  settings.folder = folder;
  const TemporaryFolder for_code;
  settings.code_folder = for_code.path();
  settings.command = title;
  settings.run_tag = std::to_string(std::random_device()());

  const int wait_status = run_forwarding_signals({.words = words, .environment = environment_for(settings, warpbound)});
  remove_drafts(settings);
  Report report = judge_recordings(settings, !temporary);
  if (report.kernels.empty()) return {.error = empty_profile_error(report, settings), .wait_status = wait_status};
  return {.report = std::move(report), .wait_status = wait_status};
}

Answer simulated_answer(const SimulatedProgram& program, const std::vector<std::string>& notes) {
  auto [outcome, wait_status] = simulate_program(program);
  Report& report = outcome.report;
  if (report.kernels.empty()) {
    std::vector<std::string> causes;
    for (const Run& run : report.runs) causes.insert(causes.end(), run.notes.begin(), run.notes.end());
    if (!causes.empty())
      return {.error = InputError("no kernel was captured. " + join(causes, " ")), .wait_status = wait_status};
    const std::string ending = wait_status != 0 ? concat(", and ", ending_text(wait_status)) : "";
    return {
        .error = InputError(concat("no kernel was captured: the program launched none",
                                   program.filter ? " that --kernel lets through" : "", " on the simulator", ending)),
        .wait_status = wait_status};
  }
  report.runs.front().notes.insert(report.runs.front().notes.end(), notes.begin(), notes.end());
  return {.report = std::move(report), .error = std::move(outcome.failure), .wait_status = wait_status};
}

// Returns the compute capability of the GPU on which the program runs, or nothing if it is simulated. Only building
// needs the capability, and asking for it takes a second, so it is otherwise 0 wherever there is a GPU's device file.
std::optional<int> gpu_to_use(const ProfileRequest& request, bool is_source, std::vector<std::string>& notes) {
  if (request.run_on == RunOn::simulator) return std::nullopt;
  const bool must_measure = request.run_on != RunOn::gpu_or_simulator || !can_simulate_programs();
  if (!is_source && (must_measure || has_gpu_file())) return 0;
  try {
    return Worker({request.warpbound}).device().capability;
  } catch (const Error& error) {
    if (must_measure && can_simulate_programs())
      throw MachineError(concat(error.what(), ". Without the flags that measure, the program is simulated"));
    if (must_measure) throw;
    notes.push_back(concat("Nothing ran on a GPU: ", error.what(), "."));
    return std::nullopt;
  }
}

// The compiler saw the user's folders through links, which are about to go.
void name_sources(const fs::path& source, const Links& links, Report& report) {
  for (KernelReport& kernel : report.kernels) {
    for (LineStalls& line : kernel.observation.lines) line.file = with_own_paths(line.file, links);
    if (!kernel.observation.simulation) continue;
    std::vector<SimulatedLine>& lines = kernel.observation.simulation->lines;
    for (SimulatedLine& line : lines) line.file = with_own_paths(line.file, links);
    name_files_as_given(source, lines);
  }
  // Findings name their lines too.
  assess_all(report, builtin_profiles());
  summarize_programs(report);
}

}  // namespace

Answer answer(const JudgeRequest& request) {
  Report report = judge_recordings(request.settings, false);
  if (report.kernels.empty()) throw empty_profile_error(report, request.settings);
  std::optional<Error> error = request.draft != nullptr ? request.draft->finish(report) : std::nullopt;
  return {std::move(report), std::move(error)};
}

Answer answer(const ProfileRequest& request) {
  std::vector<std::string> words = request.command_line;
  if (words.empty()) throw InputError("profile needs a program or a .cu file: warpbound profile -- PROGRAM ARGS...");
  validate(request.settings);
  constexpr std::size_t longest_command = 200;
  const std::string title = shortened(program_title(words), longest_command);
  const fs::path source = words.front();
  const bool is_source = lowercase(source.extension().native()) == ".cu";
  if (!is_source && request.compiler != CompilerOptions{})
    throw InputError(concat("-D, -I and --compiler-flag are for a .cu file, which ", words.front(), " is not"));

  ProfileSettings settings = request.settings;
  std::optional<CaptureDraft> draft;
  if (settings.capture) settings.capture = draft.emplace(*settings.capture).settings();

  std::vector<std::string> notes;
  const std::optional<int> capability = gpu_to_use(request, is_source, notes);
  std::optional<SimulatedProgram> simulated;
  if (!capability) {
    simulated = {.title = title,
                 .device = request.device ? *request.device : assumed_device(notes),
                 .budget_s = request.budget_s,
                 .runtime = stand_in_runtime(request.warpbound),
                 .capture = settings.capture};
    if (request.settings.kernel) simulated->filter.emplace(*request.settings.kernel);
  }
  std::optional<BuiltProgram> built;
  if (is_source) {
    // CUDA 13 cannot compile for Volta, so there the code for Turing is simulated.
    const int target =
        capability.value_or(simulated ? std::max(75, compute_capability(simulated->device.limits().name)) : 0);
    CompilerOptions options = request.compiler;
    options.arch = native_target(concat("sm_", target));
    with_context(source,
                 [&] { built.emplace(source, options, simulated ? std::optional(simulated->runtime) : std::nullopt); });
    words.front() = built->executable();
  }
  if (simulated) simulated->words = words;
  Answer made =
      simulated ? simulated_answer(*simulated, notes) : measured_answer(settings, request.warpbound, words, title);
  if (built) name_sources(source, built->links(), made.report);
  if (!draft || made.report.kernels.empty()) return made;
  std::optional<Error> error = draft->finish(made.report, request.compiler, built ? built->links() : Links{});
  if (!made.error) made.error = std::move(error);
  return made;
}

}  // namespace warpbound
