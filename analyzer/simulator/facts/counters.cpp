#include "analyzer/simulator/facts/counter_sheet.hpp"

namespace warpbound::sim {
namespace {

// So that the model's clamps on shares leave the busiest unit alone.
constexpr double kSlack = 4;

void add_waits(CounterSheet& sheet) {
  using enum Counter;
  constexpr auto stalls = enum_table<Wait, Counter>({{Wait::issuing, stall_issuing},
                                                     {Wait::dependency, stall_dependency},
                                                     {Wait::short_memory, stall_short_memory},
                                                     {Wait::memory, stall_memory},
                                                     {Wait::barrier, stall_barrier},
                                                     {Wait::branch, stall_branch}});
  for (const Wait wait : all_of<Wait>()) {
    sheet.add(stalls[wait], sheet.run.lifetimes.waits[wait]);
    sheet.add(warp_cycles, sheet.run.lifetimes.waits[wait]);
  }
}

void set_time_base(CounterSheet& sheet) {
  using enum Counter;
  const Ceilings& device = sheet.run.hardware.ceilings;
  sheet.add(dram_busy, *sheet.counters.dram_bytes() * device.clock_mhz / device.dram_peak_gb_per_s / 1000);
  double base = sheet.run.lifetimes.longest;
  for (const Counter counter : all_of<Counter>())
    base = std::max(base, is_share(counter) ? kSlack * sheet.counters.or_zero(counter) : 0);
  for (const Counter counter : all_of<Counter>()) {
    if (is_share(counter) && sheet.counters.has(counter)) *sheet.counters[counter] /= base;
  }
  sheet.counters[cycles] = base;
  sheet.counters[duration_us] = base / device.clock_mhz;
}

}  // namespace

Counters counters_of(const LaunchRun& run) {
  CounterSheet sheet{run};
  count_memory(sheet);
  count_instructions(sheet);
  add_waits(sheet);
  set_time_base(sheet);
  return sheet.counters;
}

}  // namespace warpbound::sim
