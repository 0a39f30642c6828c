#include "analyzer/cli/console.hpp"
#include "analyzer/cli/output.hpp"
#include "analyzer/cli/shared_flags.hpp"
#include "analyzer/workflows/calibrate.hpp"

namespace warpbound {

Command calibrate_command() {
  return {.name = "calibrate",
          .summary = "Measure this GPU's ceilings and latencies, and cache them as its profile",
          .examples = "  warpbound calibrate\n  warpbound calibrate --gpu 1 -o my-gpu.json",
          .flags = joined({{gpu_flag()}, output_flags()}),
          .run = [](const Arguments& arguments) {
            const Output output(arguments);
            output.write(calibrate(worker_from(arguments), progress_bar()));
            return 0;
          }};
}

}  // namespace warpbound
