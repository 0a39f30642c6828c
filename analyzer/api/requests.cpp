#include "analyzer/api/requests.hpp"

#include <algorithm>

#include "analyzer/api/workflows/calibrate.hpp"
#include "analyzer/api/workflows/check.hpp"
#include "analyzer/api/workflows/diff.hpp"
#include "analyzer/api/workflows/doctor.hpp"
#include "analyzer/api/workflows/occupancy.hpp"
#include "analyzer/api/workflows/profile.hpp"
#include "analyzer/inputs/devices/profiles.hpp"
#include "models/summaries/joined_ranks.hpp"
#include "reports/json/saved_reports.hpp"
#include "support/parallel_for.hpp"

namespace warpbound {
namespace {

Answer answer_of(Outcome outcome, bool is_rejected = false) {
  Answer made{std::move(outcome.report), std::move(outcome.failure)};
  if (is_rejected) made.failure = Failure::rejected;
  if (made.error) made.failure = made.error->failure();
  return made;
}

Answer rejecting_impossible(Outcome outcome) {
  const bool has_impossible = std::ranges::any_of(
      outcome.report.kernels, [](const KernelReport& kernel) { return !kernel.assessment.occupancy.problems.empty(); });
  return answer_of(std::move(outcome), has_impossible);
}

// They have been chosen, and "name #2" would now mean nothing.
Outcome run_chosen(std::vector<LaunchEntry> launches, AnalyzeOptions options) {
  options.only.clear();
  return analyze_launches(std::move(launches), options);
}

Outcome read_or_launch(const Input& input, const Reading& reading) {
  const AnalyzeOptions& options = reading.options.analyze;
  if (!reading.launches(input)) return read_inputs({input}, reading.options);
  return run_chosen(launches_from(input.path, options.only, reading.launch), options);
}

// The old code is launched as the new code is, or there would be no time to compare with.
Report baseline_of(const Input& input, const Reading& reading) {
  if (!reading.launches(input)) return read_baseline(input, reading.options);
  std::vector<LaunchEntry> launches = launches_from(input.path, reading.options.analyze.only, reading.launch);
  // The old code may lack a variable that the new code reads.
  for (LaunchEntry& launch : launches) {
    for (Symbol& symbol : launch.symbols) symbol.is_optional = true;
  }
  return as_baseline(run_chosen(std::move(launches), reading.options.analyze), input);
}

}  // namespace

Answer answer(const AnalyzeRequest& request) {
  if (!request.input && request.launch.empty())
    throw InputError("analyze needs a file, or a launch described by flags; see analyze --help");
  with_settings({}, request.launch);  // A bad setting is reported before a bad file.
  if (request.input && request.launch.empty()) {
    const Input input = recognise(*request.input);
    if (!input.holds_code()) return rejecting_impossible(analyze_file(input, request.options));
  }
  return rejecting_impossible(
      run_chosen(launches_from(request.input, request.options.only, request.launch), request.options));
}

Answer answer(SweepRequest request) {
  SweepAxes& axes = request.axes;
  AnalyzeOptions& options = request.options;
  const bool has_axes =
      !axes.blocks.empty() || !axes.registers.empty() || !axes.dynamic_shared.empty() || !axes.defines.empty();
  if (options.measure.counters != CounterDepth::none) options.measure.counters = CounterDepth::verdict;
  if (request.probe.has_value() == request.input.has_value())
    throw InputError("sweep needs either a kernel or --probe");
  if (request.probe) {
    if (options.run_on == RunOn::simulator)
      throw InputError("a probe measures the GPU itself, so it cannot go with --no-gpu");
    if (!request.launch.empty() || !axes.defines.empty())
      throw InputError("a probe takes only --block, --registers and --dynamic-shared");
    if (!has_axes) axes.blocks = {{32, 1, 1}, {64, 1, 1}, {128, 1, 1}, {256, 1, 1}, {512, 1, 1}, {1024, 1, 1}};
    return answer_of(sweep_named_probe(*request.probe, axes, options));
  }

  if (!has_axes) throw InputError("sweep needs a list for --block, --registers, --dynamic-shared or -D");
  std::vector<LaunchEntry> launches = launches_from(request.input, options.only, request.launch);
  if (launches.size() != 1)
    throw InputError(concat("the file has ", launches.size(), " launches: choose one with --only"));
  LaunchEntry& launch = launches.front();
  if (!launch.block && !axes.blocks.empty()) launch.block = axes.blocks.front();
  if (!launch.grid || (!launch.block && options.run_on != RunOn::simulator))
    throw InputError("sweep needs --grid and --block; the grid is that of the first block size");
  return answer_of(sweep_kernel(launch, axes, options));
}

Answer answer(const OccupancyRequest& request) {
  if (!request.launch.block) throw InputError("occupancy needs --block");
  return rejecting_impossible({occupancy_report(request.launch, request.device, request.sms)});
}

Answer answer(InspectRequest request) {
  request.options.rejects_failed_builds = true;
  return rejecting_impossible(inspect_files(request.inputs, request.options));
}

Answer answer(const DiffRequest& request) {
  const Report baseline = baseline_of(request.before, request.reading);
  return answer_of(diff(baseline, read_or_launch(request.after, request.reading)));
}

Answer answer(const CheckRequest& request) {
  const Reading& reading = request.reading;
  const bool is_launch = !reading.launch.empty();
  if (is_launch && request.inputs.size() != 1) throw InputError("--grid and --arg are for one source or launch file");
  std::optional<Report> baseline;
  if (request.baseline) baseline = with_context("--baseline", [&] { return baseline_of(*request.baseline, reading); });
  if (baseline && !is_launch) narrow_baseline(*baseline, reading.options.inspect);
  Outcome outcome =
      is_launch ? read_or_launch(request.inputs.front(), reading) : read_inputs(request.inputs, reading.options);
  check(outcome, request.policy, baseline ? &*baseline : nullptr);
  const bool has_failed = !outcome.report.gate->passed;
  return answer_of(std::move(outcome), has_failed);
}

Answer answer(const ReportRequest& request) {
  if (request.paths.empty()) throw InputError("report needs a saved report, as -o FILE.json writes it");
  std::vector<Report> parts(request.paths.size());
  parallel_for(parts.size(), [&](std::size_t index) { parts[index] = load_report(request.paths[index]); });
  Report report = merge_reports(std::move(parts));
  return {request.ranks.empty() ? std::move(report) : only_ranks(std::move(report), request.ranks)};
}

Answer answer(const DevicesRequest& request) {
  Report report{.runs = {{.command = "devices"}}};
  for (const std::string& name : request.names) report.devices.push_back(load_device(name));
  if (report.devices.empty()) report.devices = catalogue_profiles();
  return {std::move(report)};
}

Answer answer(const CalibrateRequest& request) { return {calibrate(request.worker, request.progress)}; }

Answer answer(const DoctorRequest& request) {
  Diagnosis diagnosis = diagnose(request.worker);
  Answer made{std::move(diagnosis.report)};
  if (!diagnosis.healthy) made.failure = Failure::machine_lacks;
  return made;
}

Answer answer(const JudgeRequest& request) {
  Report report = judge_recordings(request.settings, false);
  refuse_empty_profile(report, request.settings);
  return {std::move(report)};
}

void refuse_empty_profile(const Report& report, const ProfileSettings& settings) {
  if (!report.kernels.empty()) return;
  for (const Run& run : report.runs) {
    if (!run.notes.empty()) throw MachineError("no kernel was captured. " + join(run.notes, " "));
  }
  const bool filters = settings.kernel || settings.nvtx_range || settings.skip > 0;
  const bool is_own_process = settings.extent != Extent::program;
  throw InputError(concat("no kernel was captured: the ", name_of(settings.extent), " launched none",
                          filters ? " that --kernel, --nvtx and --skip let through" : "",
                          is_own_process ? ". Copies and memsets are not kernels"
                                         : ", or it found no GPU; warpbound doctor checks this machine"));
}

}  // namespace warpbound
