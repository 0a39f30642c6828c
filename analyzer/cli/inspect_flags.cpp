#include "analyzer/cli/inspect_flags.hpp"

#include "analyzer/cli/console.hpp"
#include "analyzer/cli/shared_flags.hpp"
#include "analyzer/devices/profiles.hpp"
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

InspectOptions inspect_options_from(const Arguments& arguments) {
  // Here --arch is a list and --kernel a pattern, not the launch settings of those names.
  Arguments of_launch = arguments;
  of_launch.values.erase("--arch");
  of_launch.values.erase("--kernel");
  Launch launch;
  apply_launch_flags(of_launch, launch);

  InspectOptions options{.inventory = {.device = arguments.get("--device", load_device),
                                       .compiler = launch.compiler,
                                       .progress = progress_bar()},
                         .block = launch.block,
                         .kernel_pattern = arguments.get("--kernel", [](const std::string& text) { return text; })};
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
