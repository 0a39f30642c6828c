#include "models/summaries/program_findings.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"
#include "models/kernels/kernel_identity.hpp"
#include "models/step_advice/program_lines.hpp"
#include "models/step_advice/step_findings.hpp"

namespace warpbound {
namespace {

constexpr std::size_t kMostFindings = 5;
// A graph's nodes, like launches that are already queued, follow each other after about this long.
constexpr double kGapLeftByGraphUs = 1;

struct Saving {
  FindingId id;
  std::string message;
  double time_us = 0;
  std::optional<std::string> kernel;
  const Finding* cause = nullptr;  // of a kernel
  const Caller* caller = nullptr;
};

double exposed_copy_us(const Transfers& copies) { return std::max(0.0, copies.time_us - copies.overlapped_us); }

// Pinned memory still has to be copied, and a copy can hide only behind as much as the kernels take.
void add_copy_savings(const ProgramSummary& program, const DeviceProfile* device, std::vector<Saving>& savings) {
  for (const Transfers& copies : program.transfers) {
    if (copies.direction == CopyDirection::on_device || copies.kind == CopyKind::migration) continue;
    const double exposed_us = exposed_copy_us(copies);
    const double left_us =
        copies.pageable ? std::min(exposed_us, copies.bytes / (1000 * pinned_gb_per_s(device))) : exposed_us;
    const double hidden_us = std::clamp(program.kernel_time_us - copies.overlapped_us, 0.0, left_us);
    savings.push_back({FindingId::host_transfers,
                       concat("Kernels wait ", time_text(exposed_us), " for copies ",
                              copies.direction == CopyDirection::to_device ? "to the GPU. " : "to the host. ",
                              copies.pageable                     ? "Pin the host memory, and copy"
                              : copies.kind == CopyKind::prefetch ? "Prefetch"
                                                                  : "Copy",
                              " in a stream of its own, behind the kernels."),
                       exposed_us - left_us + hidden_us});
  }
}

// It has no speed-up: a kernel waits for longer than its pages travel, and prefetching them takes time too.
std::optional<Finding> migration_finding(const std::vector<const KernelReport*>& kernels) {
  const KernelReport* worst = nullptr;
  double most_us = 0;
  std::int64_t count = 0;
  for (const KernelReport* kernel : kernels) {
    const auto& metrics = kernel->observation.extra_metrics;
    const auto time = metrics.find(std::string(kMigrationTime));
    if (time == metrics.end()) continue;
    ++count;
    if (time->second > most_us) std::tie(worst, most_us) = std::pair(kernel, time->second);
  }
  if (worst == nullptr) return std::nullopt;
  return Finding{FindingId::page_faults, Severity::warning,
                 concat(kernel_label(worst->observation), ": Managed memory faults or migrates for ",
                        time_text(most_us), " of its ", time_text(worst->observation.timing.total_us.value_or(most_us)),
                        count > 1 ? concat(", and during ", plural(count - 1, "more kernel")) : "",
                        ". Move the pages before the launch with cudaMemPrefetchAsync, or use cudaMalloc.")};
}

std::string gaps_text(const Gaps& gaps) { return concat(time_text(gaps.time_us), " in ", plural(gaps.count, "gap")); }

void add_gap_savings(const GapsByKind& gaps, std::vector<Saving>& savings) {
  const Gaps& eager = gaps[GapKind::eager_launch];
  const Gaps& nodes = gaps[GapKind::tiny_graph_node];
  const bool has_graphs = gaps[GapKind::graph_launch].count + gaps[GapKind::graph_node].count + nodes.count > 0;
  savings.push_back({FindingId::tiny_launches,
                     concat("The GPU waits ", gaps_text(eager), " for the host to launch the next kernel. ",
                            has_graphs ? "These launches are outside the program's graphs: capture them too"
                                       : "Replay the launches as a CUDA graph",
                            ", or fuse them."),
                     std::max(0.0, eager.time_us - kGapLeftByGraphUs * static_cast<double>(eager.count))});
  savings.push_back({FindingId::tiny_graph_nodes,
                     concat("The GPU waits ", gaps_text(nodes), " around tiny nodes. Fuse them with their neighbours."),
                     nodes.time_us});
}

// Returns the time against which speed-ups are stated. It leaves out long waits, such as start-up, which would hide
// every gain.
double working_time_us(const ProgramSummary& program) {
  double work_us = program.kernel_time_us;
  for (const Transfers& copies : program.transfers)
    work_us += copies.direction == CopyDirection::on_device ? 0 : exposed_copy_us(copies);
  if (!program.gaps) return work_us;
  // The gaps are those between all kernels, also where a filter lists only some.
  const double busy_us = program.span_us.value_or(0) - program.idle_time_us.value_or(0);
  return std::max(work_us, busy_us) + launch_gaps_us(*program.gaps);
}

bool rests_on_counters(const KernelReport& kernel) {
  const Bottleneck& bottleneck = kernel.assessment.bottleneck;
  const bool confirmed = bottleneck.basis == Basis::experiment && !kernel.observation.counters.empty();
  return bottleneck.verdict != Verdict::unknown && (has_counters(bottleneck.basis) || confirmed);
}

// For a program with no step.
std::vector<Finding> findings_of_run(const ProgramSummary& program, const std::vector<const KernelReport*>& kernels,
                                     const DeviceProfile* device) {
  std::map<std::pair<std::string, FindingId>, Saving> by_kernel;
  for (const KernelReport* kernel : kernels) {
    const Observation& observation = kernel->observation;
    const std::string name = kernel_label(observation);
    const Caller* caller = observation.callers.empty() ? nullptr : &observation.callers.front();
    for (const Finding& finding : kernel->assessment.findings) {
      if (!finding.speedup) continue;
      by_kernel
          .try_emplace({name, finding.id},
                       Saving{finding.id, concat(name, ": ", finding.message), 0, name, &finding, caller})
          .first->second.time_us += observation.timing.total_us.value_or(0) * (1 - 1 / *finding.speedup);
    }
  }
  std::vector<Saving> savings;
  for (const auto& entry : by_kernel) savings.push_back(entry.second);
  add_copy_savings(program, device, savings);
  if (program.gaps) add_gap_savings(*program.gaps, savings);
  std::stable_sort(savings.begin(), savings.end(),
                   [](const Saving& a, const Saving& b) { return a.time_us > b.time_us; });

  const double whole_us = working_time_us(program);
  std::vector<Finding> findings;
  for (const Saving& saving : savings) {
    const double speedup = saving.time_us < whole_us ? whole_us / (whole_us - saving.time_us) : 0;
    if (speedup < kLeastProgramSpeedup) continue;
    findings.push_back({.id = saving.id,
                        .message = saving.message,
                        .speedup = speedup,
                        .location = saving.cause != nullptr ? saving.cause->location : std::nullopt,
                        .blamed = saving.cause != nullptr ? saving.cause->blamed : std::nullopt,
                        .kernel = saving.kernel});
    locate(findings.back(), saving.caller);
  }
  return findings;
}

void set_shares(ProgramSummary& program, const std::vector<const KernelReport*>& kernels) {
  const double whole_us = ranked_kernel_us(program);
  for (const KernelReport* kernel : kernels) {
    const double share = whole_us > 0 ? ranked_us(program, kernel->observation) / whole_us : 0;
    program.time_shares[kernel->assessment.bottleneck.verdict] += share;
    if (rests_on_counters(*kernel)) program.counted_share += share;
  }
}

void summarize(Run& run, const std::vector<const KernelReport*>& kernels, const Report& report) {
  ProgramSummary& program = *run.program;
  program.time_shares = {};
  program.counted_share = 0;
  program.findings.clear();
  if (program.kernel_time_us <= 0) return;
  set_shares(program, kernels);
  const DeviceProfile* device = kernels.empty() ? nullptr : report.device_of(*kernels.front());
  std::optional<StepView> view;
  if (program.step) view.emplace(*program.step, kernels, device);
  program.lines = program_lines(kernels, view ? &*view : nullptr);
  program.findings = view ? step_findings(*view) : findings_of_run(program, kernels, device);
  program.findings.resize(std::min(program.findings.size(), kMostFindings));
  if (auto finding = migration_finding(kernels)) program.findings.push_back(std::move(*finding));
  if (!program.gaps && !run.calls && 2 * program.tiny_launch_count > program.launch_count) {
    program.findings.push_back(
        {FindingId::tiny_launches, Severity::info,
         concat("Most launches are tiny. This report does not say how long the GPU waits between them; ",
                program.simulated_on ? "a profile on a GPU" : "a new profile", " would.")});
  }
}

}  // namespace

void summarize_programs(Report& report) {
  const auto by_run = report.kernels_by_run();
  for (std::size_t run = 0; run < report.runs.size(); ++run) {
    if (report.runs[run].program) summarize(report.runs[run], by_run[run], report);
  }
}

}  // namespace warpbound
