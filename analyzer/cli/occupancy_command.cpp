#include "analyzer/cli/output.hpp"
#include "analyzer/cli/shared_flags.hpp"
#include "analyzer/workflows/devices.hpp"
#include "models/launch_occupancy.hpp"
#include "support/numbers.hpp"

namespace warpbound {
namespace {

int run(const Arguments& arguments) {
  const Output output(arguments);
  Launch launch;
  apply_launch_flags(arguments, launch);
  if (!launch.block) throw InputError("occupancy needs --block");
  if (arguments.has("--device") == arguments.has("--arch"))
    throw InputError("occupancy needs either --arch or --device");

  Report report{.runs = {{.command = "occupancy"}}};
  if (const auto device = arguments.get("--device", load_device)) {
    report.devices.push_back(*device);
  } else if (const DeviceProfile* named = find_builtin_profile(arguments.all("--arch").back())) {
    report.devices.push_back(*named);
  }
  const bool has_device = !report.devices.empty();
  const Architecture& arch =
      has_device ? report.devices.front().limits() : architecture_named(launch.compiler.arch.value_or(""));
  report.add(describe(launch, &arch), has_device ? std::optional(0) : std::nullopt);
  assess_all(report, {});

  KernelReport& kernel = report.kernels.front();
  Occupancy& occupancy = kernel.assessment.occupancy;
  const auto sms = arguments.get("--sms", [](const auto& text) { return parse_int(text, 1, 1 << 20); });
  if (sms) occupancy = occupancy_of(kernel.observation, arch, sms);
  if (!sms && !has_device && (launch.grid || launch.cluster))
    occupancy.notes.emplace_back("Waves and clusters need the number of SMs: give --sms, or a GPU's name.");
  occupancy.curves = occupancy_curves(arch, *block_needs(kernel.observation, arch));
  output.write(report);
  return launch_status(report);
}

}  // namespace

Command occupancy_command() {
  return {.name = "occupancy",
          .summary = "The occupancy calculator: resident blocks, the limiter and the nearest cliffs",
          .examples =
              "  warpbound occupancy --arch sm_90 --block 256 --registers 64\n"
              "  warpbound occupancy --arch A100 --block 128 --registers 96 --dynamic-shared 48K --grid 1000",
          .flags = joined(
              {launch_flags("arch block registers shared dynamic_shared barriers carveout cluster grid", "Options"),
               {device_flag(), {"--sms", "N", "The GPU's SMs, for waves"}},
               output_flags()}),
          .run = run};
}

}  // namespace warpbound
