#include "models/summaries/first_call.hpp"

#include <algorithm>

#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"

namespace warpbound {
namespace {

// Cold caches can slow a first launch by this much. The factor is DRAM's latency over L2's, and the time fills L2.
constexpr double kColdFactor = 2.5;
constexpr double kColdStartUs = 30;

std::vector<Timing> timings_like(const Observation& kernel, const Report& report) {
  std::vector<Timing> timings;
  for (const KernelReport& each : report.kernels) {
    const Observation& other = each.observation;
    if (other.name == kernel.name && other.launch.grid == kernel.launch.grid &&
        other.launch.block == kernel.launch.block && other.timing.total_us && other.timing.launch_count > 0)
      timings.push_back(other.timing);
  }
  return timings;
}

}  // namespace

void note_other_work_in_first_call(const Report& first_call, Report& measured) {
  for (KernelReport& kernel : measured.kernels) {
    // The fastest launch counts, because an autotuner tries slow variants in the first call.
    std::optional<double> first_us;
    for (const Timing& timing : timings_like(kernel.observation, first_call)) {
      const double mean_us = *timing.total_us / static_cast<double>(*timing.launch_count);
      first_us = std::min(first_us.value_or(mean_us), mean_us);
    }
    double total_us = 0;
    double launches = 0;
    for (const Timing& timing : timings_like(kernel.observation, measured)) {
      total_us += *timing.total_us;
      launches += static_cast<double>(*timing.launch_count);
    }
    if (!first_us || launches == 0) continue;
    const double later_us = total_us / launches;
    if (std::max(*first_us, later_us) <= kColdFactor * std::min(*first_us, later_us) + kColdStartUs) continue;
    kernel.observation.notes.push_back(
        concat("It took ", time_text(*first_us), " in the function's first call and ", time_text(later_us),
               " in the later ones, which are those measured. If a call uses up its inputs, pass a setup= that "
               "restores them."));
  }
}

}  // namespace warpbound
