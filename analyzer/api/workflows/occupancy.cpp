#include "analyzer/api/workflows/occupancy.hpp"

#include "models/occupancy/cliffs.hpp"
#include "models/steps.hpp"
#include "models/summaries/assess_all.hpp"

namespace warpbound {

Report occupancy_report(const LaunchEntry& launch, const std::optional<DeviceProfile>& device, std::optional<int> sms) {
  Report report{.runs = {{.command = "occupancy"}}};
  if (device) report.devices.push_back(*device);
  const Architecture& arch = device ? device->limits() : architecture_named(launch.compiler.arch.value_or(""));
  report.add(describe(launch, &arch), device ? std::optional(0) : std::nullopt);
  assess_all(report, {});

  KernelReport& kernel = report.kernels.front();
  Occupancy& occupancy = kernel.assessment.occupancy;
  if (sms) occupancy = occupancy_of(kernel.observation, arch, sms);
  if (!sms && !device && (launch.grid || launch.cluster))
    occupancy.notes.emplace_back("Waves and clusters need the number of SMs: give --sms, or a GPU's name.");
  occupancy.curves = occupancy_curves(arch, *block_needs(kernel.observation, arch));
  return report;
}

}  // namespace warpbound
