#include "models/launch_groups.hpp"
#include "models/pass_scheduler.hpp"
#include "models/program_summary.hpp"
#include "models/timeline.hpp"
#include "user.hpp"

using namespace warpbound;

void use_programs() {
  const LaunchRecord launch{.name = "copy", .grid = {8, 1, 1}, .time_us = 480, .counted_as = 1};
  const GroupKey key = key_of(launch);
  LaunchGroups groups;
  groups.add(launch);
  groups.add_readings(key, 1, {counted_copy().counters});
  ProgramSummary summary;
  const GroupedKernel kernel = groups.kernels(summary).at(0);
  CHECK(kernel.observation.counters.has(Counter::loads) && summary.launch_count == 1);
  CHECK(groups.total_us(key) == 480 && groups.total_us() == groups.longest_us());
  CHECK(restated(counted_copy().counters, 240)[Counter::issue_busy] == 0.2 && is_collective("ncclDevKernel"));

  Timeline timeline;
  timeline.add_kernel(0, 0, 1000);
  timeline.add_pause(0, 1000, 2000);
  timeline.add_copy(0, 3000, 4000, CopyDirection::to_host, false, 64);
  timeline.summarize(summary);
  const Transfers& copies = summary.transfers.at(0);
  CHECK(summary.idle_time_us == 1 && copies.bytes == 64);

  PassScheduler scheduler(2);
  const PassScheduler::Step step = scheduler.plan(key, {});
  CHECK(step.open == 0 && step.count && PassScheduler::kLaunchesPerPass > 0);
  scheduler.opened(0);
  scheduler.counted(key);
  scheduler.closed();
  CHECK(!scheduler.plan(key, {}).count);
}
