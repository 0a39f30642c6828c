#include <cstdio>

#include "user.hpp"

using namespace warpbound;

namespace {
int checks = 0;
int failures = 0;
}  // namespace

void check(bool holds, const char* what) {
  ++checks;
  if (holds) return;
  ++failures;
  std::printf("does not hold: %s\n", what);
}

DeviceProfile hopper() { return profile_from({"NVIDIA H100 80GB HBM3", "", 90, 132, 1980, 2619, 5120, 50 << 20}); }

Observation counted_copy() {
  Observation copy{.name = "_Z4copyPf",
                   .demangled = "copy(float*)",
                   .arch = "sm_90",
                   .origin = "src/copy.cu",
                   .resources = {72, 0, 0, 0, 0},
                   .launch = {Dim3{1 << 18, 1, 1}, Dim3{256, 1, 1}, 0},
                   .time_us = 480};
  const double warps = 8 << 18;
  for (const auto& [counter, value] : {std::pair{Counter::duration_us, 480.0},
                                       {Counter::cycles, 480 * 1980},
                                       {Counter::dram_bytes_read, 128 * warps},
                                       {Counter::dram_bytes_written, 128 * warps},
                                       {Counter::l2_bytes_read, 128 * warps},
                                       {Counter::l1_data_busy, 0.1},
                                       {Counter::issue_busy, 0.1},
                                       {Counter::fma_busy, 0.01},
                                       {Counter::warp_cycles, 1000 * warps},
                                       {Counter::stall_memory, 900 * warps},
                                       {Counter::stall_dependency, 40 * warps},
                                       {Counter::loads, warps},
                                       {Counter::load_cycles, 900 * warps},
                                       {Counter::global_load_requests, warps},
                                       {Counter::global_load_sectors, 4 * warps}}) {
    copy.counters[counter] = value;
  }
  return copy;
}

Report report_of(const Observation& observation) {
  Report report{{hopper()}, {{"analyze"}}};
  report.add(observation, 0);
  assess_all(report, {});
  return report;
}

int main() {
  for (const auto use : {use_basics, use_occupancy, use_model, use_gates, use_programs}) use();
  std::printf("%d of %d checks hold\n", checks - failures, checks);
  return failures == 0 ? 0 : 1;
}
