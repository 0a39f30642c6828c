// The model's predictions for recorded kernels, at whatever values fit.py has written into the fitted constants.
#include <deque>
#include <limits>

#include "analyzer/inputs/devices/profiles.hpp"
#include "models/queueing/what_if.hpp"
#include "reports/json/saved_reports.hpp"

namespace warpbound {
namespace {

struct Case {
  Workload workload;
  const DeviceProfile& other_gpu;
};

std::deque<Report> reports;  // The cases refer to them.
std::vector<Case> cases;

}  // namespace

extern "C" [[gnu::visibility("default")]] void add_report(const char* path, const char* other_gpu) {
  const Report& report = reports.emplace_back(load_report(path));
  for (const KernelReport& kernel : report.kernels) {
    cases.push_back({workload_of(kernel.observation, *report.device_of(kernel), kernel.assessment.occupancy),
                     *find_builtin_profile(other_gpu)});
  }
}

// Writes for each kernel its time as predicted without the measured one. Then, as ratios to its own time, that on the
// other GPU and those of its experiments.
extern "C" [[gnu::visibility("default")]] void predict(double* results) {
  constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
  for (const auto& [workload, other_gpu] : cases) {
    const Estimate estimate = estimate_demand(workload);
    const double own_us = scaled_time_us(workload, estimate, 1);
    *results++ = estimate.predicted_time_us.value_or(unknown);
    *results++ = time_on(workload, estimate, other_gpu).value_or(unknown) / own_us;
    for (const Experiment& point : workload.observation.experiments)
      *results++ = time_with(workload, estimate, point.blocks_per_sm, point.sms) / own_us;
  }
}

}  // namespace warpbound
