#include "models/summaries/assess_all.hpp"

#include "models/assess.hpp"
#include "models/gates/keys.hpp"

namespace warpbound {

void assess_all(Report& report, const std::vector<DeviceProfile>& other_devices) {
  assign_keys(report);
  report.gate.reset();
  report.comparison.reset();
  for (KernelReport& kernel : report.kernels) {
    kernel.assessment = assess(kernel.observation, report.device_of(kernel), other_devices);
  }
}

}  // namespace warpbound
