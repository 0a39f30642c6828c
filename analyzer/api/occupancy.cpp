#include "analyzer/api/requests.hpp"
#include "models/occupancy/cliffs.hpp"
#include "models/steps.hpp"
#include "models/summaries/assess_all.hpp"

namespace warpbound {

Answer answer(const OccupancyRequest& request) {
  const auto& [launch, device, sms] = request;
  if (!launch.block) throw InputError("occupancy needs --block");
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
  return rejecting_impossible({std::move(report)});
}

}  // namespace warpbound
