#include "analyzer/cli/output.hpp"
#include "analyzer/cli/shared_flags.hpp"
#include "analyzer/workflows/doctor.hpp"

namespace warpbound {

Command doctor_command() {
  return {.name = "doctor",
          .summary = "Check the driver, GPU, toolkit, CUPTI, counter access and profile, and name the cures",
          .examples = "  warpbound doctor",
          .flags = joined({{gpu_flag()}, output_flags()}),
          .run = [](const Arguments& arguments) {
            const Output output(arguments);
            const Diagnosis diagnosis = diagnose(worker_from(arguments));
            output.write(diagnosis.report);
            return diagnosis.healthy ? 0 : static_cast<int>(Failure::machine_lacks);
          }};
}

}  // namespace warpbound
