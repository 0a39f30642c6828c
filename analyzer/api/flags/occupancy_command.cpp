#include "analyzer/api/flags/shared_flags.hpp"
#include "analyzer/inputs/devices/profiles.hpp"
#include "support/numbers.hpp"

namespace warpbound {
namespace {

Answer answer_occupancy(const Arguments& arguments, const Client& /*client*/) {
  OccupancyRequest request{.launch = with_settings({}, launch_settings_from(arguments))};
  if (request.launch.block && arguments.has("--device") == arguments.has("--arch"))
    throw InputError("occupancy needs either --arch or --device");
  request.device = arguments.get("--device", load_device);
  if (const DeviceProfile* named = arguments.get("--arch", find_builtin_profile).value_or(nullptr))
    request.device = *named;
  request.sms = arguments.get("--sms", [](const auto& text) { return parse_int(text, 1, 1 << 20); });
  return answer(request);
}

}  // namespace

Command occupancy_command() {
  return {{.name = "occupancy",
           .summary = "The occupancy calculator: resident blocks, the limiter and the nearest cliffs",
           .examples = "  warpbound occupancy --arch sm_90 --block 256 --registers 64\n"
                       "  warpbound occupancy --arch A100 --block 128 --registers 96 --dynamic-shared 48K --grid 1000",
           .flags = joined(
               {launch_flags("arch block registers shared dynamic_shared barriers carveout cluster grid", "Options"),
                {device_flag(), {"--sms", "N", "The GPU's SMs, for waves"}}})},
          answer_occupancy};
}

}  // namespace warpbound
