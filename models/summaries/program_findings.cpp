#include "models/summaries/program_findings.hpp"

#include <algorithm>
#include <map>

#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"
#include "models/gates/kernel_identity.hpp"

namespace warpbound {
namespace {

constexpr double kLeastSpeedup = 1.01;
constexpr std::size_t kMostFindings = 5;

struct Saving {
  std::string id;
  std::string message;
  double time_us = 0;
};

double exposed_copy_us(const Transfers& copies) { return std::max(0.0, copies.time_us - copies.overlapped_us); }

void add_program_savings(const ProgramSummary& program, std::vector<Saving>& savings) {
  for (const Transfers& copies : program.transfers) {
    if (copies.direction == CopyDirection::on_device) continue;
    savings.push_back({"host_transfers",
                       concat("Kernels wait ", time_text(exposed_copy_us(copies)), " for copies ",
                              copies.direction == CopyDirection::to_device ? "to the GPU. " : "to the host. ",
                              copies.pageable ? "Pin the host memory, and copy" : "Copy",
                              " in a stream of its own, behind the kernels."),
                       exposed_copy_us(copies)});
  }
  // A launch costs the host about this long, which the GPU waits out when the kernel is shorter.
  constexpr double launch_us = 4;
  if (2 * program.tiny_launch_count > program.launch_count) {
    savings.push_back(
        {"tiny_launches",
         "Most launches are tiny, and the GPU waits between them. Fuse them, or replay them as a CUDA graph.",
         std::min(program.idle_time_us.value_or(0), launch_us * static_cast<double>(program.tiny_launch_count))});
  }
}

void summarize(ProgramSummary& program, const std::vector<const KernelReport*>& kernels) {
  program.time_shares = {};
  program.counted_share = 0;
  program.findings.clear();
  if (program.kernel_time_us <= 0) return;
  std::map<std::pair<std::string, std::string>, Saving> by_kernel;
  for (const KernelReport* kernel : kernels) {
    const double total_us = kernel->observation.timing.total_us.value_or(0);
    const Bottleneck& bottleneck = kernel->assessment.bottleneck;
    program.time_shares[bottleneck.verdict] += total_us / program.kernel_time_us;
    if (has_counters(bottleneck.basis) && bottleneck.verdict != Verdict::unknown)
      program.counted_share += total_us / program.kernel_time_us;
    const std::string name = kernel_label(kernel->observation);
    for (const Finding& finding : kernel->assessment.findings) {
      if (!finding.speedup) continue;
      by_kernel.try_emplace({name, finding.id}, Saving{finding.id, concat(name, ": ", finding.message)})
          .first->second.time_us += total_us * (1 - 1 / *finding.speedup);
    }
  }
  std::vector<Saving> savings;
  for (const auto& entry : by_kernel) savings.push_back(entry.second);
  add_program_savings(program, savings);
  std::stable_sort(savings.begin(), savings.end(),
                   [](const Saving& a, const Saving& b) { return a.time_us > b.time_us; });

  // Idle time that no finding is about, such as a program's start-up, would hide every gain.
  double whole_us = program.kernel_time_us;
  for (const Saving& saving : savings)
    whole_us += saving.id == "host_transfers" || saving.id == "tiny_launches" ? saving.time_us : 0;
  for (const Saving& saving : savings) {
    const double speedup = whole_us / (whole_us - saving.time_us);
    if (speedup >= kLeastSpeedup && program.findings.size() < kMostFindings)
      program.findings.push_back({saving.id, Severity::info, saving.message, speedup});
  }
}

}  // namespace

void summarize_programs(Report& report) {
  const auto by_run = report.kernels_by_run();
  for (std::size_t run = 0; run < report.runs.size(); ++run) {
    if (report.runs[run].program) summarize(*report.runs[run].program, by_run[run]);
  }
}

}  // namespace warpbound
