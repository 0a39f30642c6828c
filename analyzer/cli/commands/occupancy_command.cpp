#include "analyzer/cli/output.hpp"
#include "analyzer/cli/shared_flags.hpp"
#include "analyzer/devices/profiles.hpp"
#include "analyzer/workflows/occupancy.hpp"
#include "support/numbers.hpp"

namespace warpbound {
namespace {

int run_occupancy(const Arguments& arguments) {
  const Output output(arguments);
  Launch launch;
  apply_launch_flags(arguments, launch);
  if (!launch.block) throw InputError("occupancy needs --block");
  if (arguments.has("--device") == arguments.has("--arch"))
    throw InputError("occupancy needs either --arch or --device");

  std::optional<DeviceProfile> device = arguments.get("--device", load_device);
  if (const DeviceProfile* named = device ? nullptr : find_builtin_profile(arguments.all("--arch").back()))
    device = *named;
  const Report report = occupancy_report(
      launch, device, arguments.get("--sms", [](const auto& text) { return parse_int(text, 1, 1 << 20); }));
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
          .run = run_occupancy};
}

}  // namespace warpbound
