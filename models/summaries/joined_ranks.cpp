#include "models/summaries/joined_ranks.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "models/base/errors.hpp"
#include "models/base/strings.hpp"
#include "models/program/collectives.hpp"
#include "models/summaries/equal_kernels.hpp"
#include "models/summaries/program_findings.hpp"
#include "models/summaries/run_totals.hpp"

namespace warpbound {
namespace {

double total_time_of(const KernelReport& kernel) { return kernel.observation.timing.total_us.value_or(0); }

double total_time_of(const Report& report, const std::vector<int>& kernels) {
  double time_us = 0;
  for (const int kernel : kernels) time_us += total_time_of(report.kernels[kernel]);
  return time_us;
}

// Profiles of different programs share few kernels, and must not be joined.
bool mostly_shared(const Report& report, const std::vector<std::vector<int>>& groups) {
  double shared_us = 0;
  double single_us = 0;
  for (const std::vector<int>& group : groups)
    (group.size() > 1 ? shared_us : single_us) += total_time_of(report, group);
  return shared_us > 0 && shared_us >= single_us;
}

// Says whether every run spends most of its time in kernels that most of the others have too.
bool all_alike(const Report& report, const std::vector<int>& runs, const std::vector<std::vector<int>>& groups) {
  std::map<int, double> surplus_us;
  for (const std::vector<int>& group : groups) {
    for (const int kernel : group)
      surplus_us[report.kernels[kernel].run] +=
          (2 * group.size() > runs.size() ? 1 : -1) * total_time_of(report.kernels[kernel]);
  }
  return std::ranges::all_of(surplus_us, [](const auto& entry) { return entry.second >= 0; });
}

enum class RunRelation { none, alike, one_job };

// Runs of one program need not be one job. They may be from different days or sizes, where a slow one delays no other.
RunRelation relation_of(const Report& report, const std::vector<int>& runs,
                        const std::vector<std::vector<int>>& groups) {
  // Nobody compares more runs than this by hand, and they would not fit a screen one by one.
  constexpr std::size_t most_shown_apart = 8;
  if (!mostly_shared(report, groups)) return RunRelation::none;
  std::multiset<int> ranks;
  for (const int run : runs) {
    if (report.runs[run].rank) ranks.insert(*report.runs[run].rank);
  }
  if (!ranks.empty()) {
    if (*ranks.begin() == *ranks.rbegin()) return RunRelation::none;
    const bool each_once = ranks.size() == runs.size() && std::ranges::adjacent_find(ranks) == ranks.end();
    return each_once ? RunRelation::one_job : RunRelation::alike;
  }
  const auto is_shared_collective = [&](const std::vector<int>& group) {
    return group.size() == runs.size() && is_collective(report.kernels[group.front()].observation.name);
  };
  if (std::ranges::any_of(groups, is_shared_collective)) return RunRelation::one_job;
  const Run& first = report.runs[runs.front()];
  const auto is_of_same_input = [&](int run) {
    return report.runs[run].input == first.input && report.runs[run].concurrent == first.concurrent;
  };
  if (!std::ranges::all_of(runs, is_of_same_input) || !all_alike(report, runs, groups)) return RunRelation::none;
  if (first.concurrent) return RunRelation::one_job;
  return first.command == "profile" || runs.size() > most_shown_apart ? RunRelation::alike : RunRelation::none;
}

// The result is unknown only if every rank's verdict is, because often only some ranks may read counters.
Verdict commonest_verdict(const std::vector<const KernelReport*>& kernels) {
  EnumMap<Verdict, int> uses;
  for (const KernelReport* kernel : kernels) ++uses[kernel->assessment.bottleneck.verdict];
  uses[Verdict::unknown] = 0;
  Verdict commonest = Verdict::unknown;
  for (const Verdict verdict : all_of<Verdict>()) commonest = uses[verdict] > uses[commonest] ? verdict : commonest;
  return commonest;
}

class RankJoiner {
 public:
  RankJoiner(const Report& full, bool is_one_job) : full_(full) {
    joined_.kernel_of.resize(full.kernels.size());
    joined_.job.is_one_job = is_one_job;
  }

  JoinedRanks join(const std::vector<int>& runs, std::vector<std::vector<int>> groups) {
    std::multimap<double, std::vector<int>, std::greater<>> by_time;
    for (std::vector<int>& group : groups) {
      const double time_us = total_time_of(full_, group);
      by_time.emplace(time_us, std::move(group));
    }
    std::vector<const Run*> parts;
    for (const int run : runs) parts.push_back(&full_.runs[run]);
    joined_.report.runs.push_back(sum_of_runs(parts));
    for (auto& entry : by_time) add_group(std::move(entry.second));
    add_findings();
    add_ranks(runs);
    add_spreads_and_stragglers();
    add_other_runs(runs);
    return std::move(joined_);
  }

 private:
  void add_kernel(KernelReport kernel, int run) {
    Report& report = joined_.report;
    kernel.run = run;
    if (kernel.device) {
      const auto [entry, is_new] = devices_.emplace(*kernel.device, report.devices.size());
      if (is_new) report.devices.push_back(full_.devices.at(*kernel.device));
      kernel.device = entry->second;
    }
    report.kernels.push_back(std::move(kernel));
  }

  void add_group(std::vector<int> members) {
    const int place = static_cast<int>(joined_.report.kernels.size());
    std::vector<const KernelReport*> kernels;
    std::vector<TimeInRun> times;
    for (const int member : members) {
      const KernelReport& kernel = *kernels.emplace_back(&full_.kernels[member]);
      times.push_back({total_time_of(kernel), kernel.run});
      joined_.kernel_of[member] = place;
    }
    const Spread spread = spread_of(times);
    const Verdict verdict = commonest_verdict(kernels);
    const auto oddity = [&](const KernelReport* kernel) {
      return std::pair(kernel->assessment.bottleneck.verdict != verdict,
                       std::abs(total_time_of(*kernel) - spread.median_us));
    };
    const KernelReport& typical =
        **std::min_element(kernels.begin(), kernels.end(), [&](auto* a, auto* b) { return oddity(a) < oddity(b); });
    const auto others = std::count_if(kernels.begin(), kernels.end(), [&](const KernelReport* kernel) {
      const Verdict own = kernel->assessment.bottleneck.verdict;
      return own != verdict && own != Verdict::unknown;
    });
    add_kernel(sum_of_kernels(typical, kernels), joined_.job.run);
    joined_.report.kernels.back().key = kernels.front()->key;
    joined_.job.kernels.push_back({place, std::move(members), typical.run, spread, static_cast<int>(others)});
  }

  // The shares stay those of each rank's own verdicts.
  void add_findings() {
    std::optional<ProgramSummary>& program = joined_.report.runs.front().program;
    if (!program) return;
    // Ranks run the same code, and steps cannot be added up.
    const auto stepped =
        std::ranges::find_if(full_.runs, [](const Run& run) { return run.program && run.program->step; });
    joined_.job.advises_on_step = stepped != full_.runs.end();
    if (joined_.job.advises_on_step) {
      program->findings = stepped->program.value_or(ProgramSummary{}).findings;
      return;
    }
    ProgramSummary summed = *program;
    summarize_programs(joined_.report);
    summed.findings = std::move(program->findings);
    program = std::move(summed);
  }

  [[nodiscard]] bool waits(const KernelAcrossRanks& kernel) const {
    return is_collective(joined_.report.kernels[kernel.kernel].observation.name);
  }

  void add_ranks(const std::vector<int>& runs) {
    std::vector<double> listed_us(full_.runs.size());
    std::vector<double> collective_us(full_.runs.size());
    for (const KernelAcrossRanks& group : joined_.job.kernels) {
      const bool is_waiting = waits(group);
      for (const int member : group.members) {
        const KernelReport& kernel = full_.kernels[member];
        listed_us[kernel.run] += total_time_of(kernel);
        if (is_waiting) collective_us[kernel.run] += total_time_of(kernel);
      }
    }
    for (const int index : runs) {
      const Run& run = full_.runs[index];
      const ProgramSummary program = run.program.value_or(ProgramSummary{.kernel_time_us = listed_us[index]});
      joined_.job.ranks.push_back({index, run.rank, run.host, program.process, program.kernel_time_us,
                                   std::min(collective_us[index], program.kernel_time_us), program.idle_time_us,
                                   program.complete});
    }
  }

  void add_spreads_and_stragglers() {
    ParallelJob& job = joined_.job;
    std::vector<TimeInRun> kernel_times;
    std::vector<TimeInRun> own_work;
    std::vector<TimeInRun> collectives;
    std::vector<TimeInRun> idle_times;
    for (const RankTimes& rank : job.ranks) {
      kernel_times.push_back({rank.kernel_time_us, rank.run});
      own_work.push_back({rank.own_work_us(), rank.run});
      collectives.push_back({rank.collective_us, rank.run});
      if (rank.idle_time_us) idle_times.push_back({*rank.idle_time_us, rank.run});
    }
    job.kernel_time = spread_of(kernel_times);
    job.own_work = spread_of(own_work);
    if (const Spread spread = spread_of(collectives); spread.most_us > 0) job.collectives = spread;
    if (!idle_times.empty()) job.idle_time = spread_of(idle_times);
    if (!job.is_one_job) return;
    for (const TimeInRun& slow : outliers_of(own_work))
      job.stragglers.push_back({slow.run, slow.time_us - job.own_work.median_us});
    blame_kernels();
  }

  void blame_kernels() {
    // A slow GPU loses a little in every kernel.
    constexpr double least_blame = 0.25;
    ParallelJob& job = joined_.job;
    std::map<int, Straggler*> by_run;
    for (Straggler& straggler : job.stragglers) by_run[straggler.run] = &straggler;
    for (const KernelAcrossRanks& group : job.kernels) {
      if (waits(group)) continue;
      const double usual_us = 2 * group.members.size() > job.ranks.size() ? group.total.median_us : 0;
      for (const int member : group.members) {
        const auto found = by_run.find(full_.kernels[member].run);
        const double excess_us = total_time_of(full_.kernels[member]) - usual_us;
        if (found == by_run.end() || excess_us <= found->second->kernel_excess_us) continue;
        if (excess_us < least_blame * found->second->excess_us) continue;
        found->second->kernel = group.kernel;
        found->second->kernel_excess_us = excess_us;
      }
    }
  }

  void add_other_runs(const std::vector<int>& runs) {
    Report& report = joined_.report;
    const auto by_run = full_.kernels_by_run();
    for (int run = 0; run < std::ssize(full_.runs); ++run) {
      if (std::binary_search(runs.begin(), runs.end(), run)) continue;
      for (const KernelReport* kernel : by_run[run]) {
        joined_.kernel_of[kernel - full_.kernels.data()] = static_cast<int>(report.kernels.size());
        add_kernel(*kernel, static_cast<int>(report.runs.size()));
      }
      std::optional<SweepSummary>& sweep = report.runs.emplace_back(full_.runs[run]).sweep;
      if (!sweep) continue;
      if (sweep->best) sweep->best = joined_.kernel_of[*sweep->best];
      for (int& tie : sweep->ties) tie = joined_.kernel_of[tie];
    }
  }

  const Report& full_;
  JoinedRanks joined_;
  std::map<int, int> devices_;  // Maps the full report's device indices to the joined one's.
};

std::optional<int> number_of_process(const Run& run) {
  return run.rank || !run.program ? run.rank : run.program->process;
}

}  // namespace

std::optional<JoinedRanks> join_ranks(const Report& full) {
  std::vector<int> runs;
  for (int run = 0; run < std::ssize(full.runs); ++run) {
    if (full.runs[run].program || full.runs[run].rank) runs.push_back(run);
  }
  if (runs.size() < 2) return std::nullopt;
  std::vector<std::vector<int>> groups = equal_kernels(full, runs);
  const RunRelation relation = relation_of(full, runs, groups);
  if (relation == RunRelation::none) return std::nullopt;
  return RankJoiner(full, relation == RunRelation::one_job).join(runs, std::move(groups));
}

Report only_ranks(Report report, const std::vector<int>& ranks) {
  Report kept{.devices = std::move(report.devices)};
  std::set<int> missing(ranks.begin(), ranks.end());
  std::map<int, int> places;
  for (int run = 0; run < std::ssize(report.runs); ++run) {
    const std::optional<int> number = number_of_process(report.runs[run]);
    if (std::find(ranks.begin(), ranks.end(), number) == ranks.end()) continue;
    missing.erase(*number);
    places[run] = static_cast<int>(kept.runs.size());
    kept.runs.emplace_back(std::move(report.runs[run])).sweep.reset();
  }
  if (!missing.empty()) throw InputError(concat("there is no rank ", *missing.begin()));
  for (KernelReport& kernel : report.kernels) {
    if (!places.contains(kernel.run)) continue;
    kernel.run = places[kernel.run];
    kept.kernels.push_back(std::move(kernel));
  }
  return kept;
}

}  // namespace warpbound
