#include "analyzer/api/flags/inspect_flags.hpp"

#include "analyzer/api/flags/shared_flags.hpp"
#include "analyzer/inputs/devices/profiles.hpp"
#include "models/base/lists.hpp"

namespace warpbound {

std::vector<Flag> inspect_flags() {
  return joined(
      {{{"--arch", "ARCH[,ARCH]", "Only code for these, and compile sources for them; repeatable", Arity::many},
        {"--kernel", "REGEX", "Only kernels whose mangled or demangled name has a match"},
        device_flag()},
       launch_flags("block dynamic_shared", "Launch"),
       launch_flags("defines includes compiler_flags max_registers", "Compiling")});
}

InspectOptions inspect_options_from(const Arguments& arguments, const Client& client) {
  // Here --arch is a list and --kernel a pattern, not the launch settings of those names.
  Arguments of_launch = arguments;
  of_launch.values.erase("--arch");
  of_launch.values.erase("--kernel");
  const LaunchEntry launch = with_settings({}, launch_settings_from(of_launch));

  InspectOptions options{.inventory = {.device = arguments.get("--device", load_device),
                                       .compiler = launch.compiler,
                                       .progress = client.progress},
                         .block = launch.block,
                         .kernel_pattern = arguments.text("--kernel")};
  std::vector<std::string>& archs = options.inventory.archs;
  if (arguments.has("--dynamic-shared")) options.dynamic_shared_bytes = launch.dynamic_shared_bytes;
  for (const std::string& list : arguments.all("--arch")) {
    for (const std::string_view spelling : split(list, ',')) {
      add_once(archs, with_context("--arch", [&] { return compiler_target(spelling); }));
    }
  }
  return options;
}

}  // namespace warpbound
