#include "analyzer/profiler/plans/one_call.hpp"

#include <algorithm>

#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"

namespace warpbound {

void reduce_to_one_call(Report& report, std::int64_t calls) {
  const auto count_of = [&](std::int64_t all) {
    return std::max<std::int64_t>(all > 0 ? 1 : 0, (all + calls / 2) / calls);
  };
  const auto part_of = [&](double all) { return all / static_cast<double>(calls); };
  const auto reduce_scopes = [&](std::vector<Scope>& scopes) {
    for (Scope& scope : scopes) scope.total_us = part_of(scope.total_us);
  };
  Run& run = report.runs.at(0);
  run.calls = calls;
  const ProgramSummary all = *run.program;
  ProgramSummary& one = run.program.emplace(ProgramSummary{.complete = all.complete,
                                                           .launch_count = count_of(all.launch_count),
                                                           .kernel_time_us = part_of(all.kernel_time_us),
                                                           .tiny_launch_count = count_of(all.tiny_launch_count),
                                                           .scopes = all.scopes});
  reduce_scopes(one.scopes);
  for (const Transfers& copies : all.transfers) {
    one.transfers.push_back({copies.direction, copies.pageable, count_of(copies.count), part_of(copies.bytes),
                             part_of(copies.time_us), part_of(copies.overlapped_us), copies.kind});
  }
  for (KernelReport& kernel : report.kernels) {
    Timing& timing = kernel.observation.timing;
    if (*timing.launch_count < calls) {
      kernel.observation.notes.push_back(
          concat("It was launched ", plural(*timing.launch_count, "time"), " in ", plural(calls, "call"), "."));
    }
    timing.timed_count = timing.timed_launches();
    timing.launch_count = count_of(*timing.launch_count);
    timing.total_us = part_of(*timing.total_us);
    reduce_scopes(kernel.observation.scopes);
  }
}

}  // namespace warpbound
