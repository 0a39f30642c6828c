#include <unistd.h>

#include "analyzer/api/flags/shared_flags.hpp"
#include "analyzer/api/workflows/profile.hpp"
#include "analyzer/cli/commands.hpp"
#include "analyzer/cli/console.hpp"
#include "analyzer/cli/output.hpp"
#include "support/ending/signal_forwarding.hpp"
#include "support/input_files.hpp"
#include "support/numbers.hpp"

namespace warpbound {
namespace {

ProfileSettings settings_from(const Arguments& arguments) {
  ProfileSettings settings{
      .folder = arguments.text("--output-dir").value_or(""),
      .counters = !arguments.has("--timing-only"),
      .replay = arguments.has("--replay"),
      .kernel = arguments.text("--kernel"),
      .skip = arguments.get("--skip", [](const auto& value) { return parse_count(value, 0, std::int64_t{1} << 40); })
                  .value_or(0),
      .nvtx_range = arguments.text("--nvtx"),
      .sample_only = arguments.has("--sample-only"),
      .prove = arguments.has("--prove"),
      .count = arguments.has("--count")};
  if (arguments.has("--lines")) settings.lines_folder.emplace();
  for (const std::string& list : arguments.all("--metric")) {
    for (const std::string_view metric : split(list, ',')) settings.metrics.emplace_back(trim(metric));
  }
  return settings;
}

int run_profile(const Arguments& arguments) {
  if (arguments.operands.empty()) throw InputError("profile needs a program: warpbound profile -- PROGRAM ARGS...");
  if (const auto program = find_program(arguments.operands.front())) note_input(*program);
  note_input(STDIN_FILENO);
  const Output output(arguments);
  const ProfileSettings settings = settings_from(arguments);
  const Profiled profiled = profile_program(arguments.operands, settings, own_program());
  int status = 0;
  try {
    refuse_empty_profile(profiled.report, settings);
    output.write(profiled.report);
  } catch (const Error& error) {
    status = report_failure(error);
  }
  return profiled.wait_status != 0 ? exit_like_child(profiled.wait_status) : status;
}

}  // namespace

Subcommand profile_command() {
  return {
      .usage = {.name = "profile",
                .summary = "Rank an unmodified program's kernels by GPU time, and give each a verdict",
                .examples = "  warpbound profile -- python train.py\n"
                            "  warpbound profile --nvtx step --kernel gemm -o step.json -- ./app --size 4096\n"
                            "  srun warpbound profile --output-dir ranks -- ./app && warpbound report ranks/*.json",
                .operands = Flag{"program", "", "The program; every word after its name is its own", Arity::many},
                .flags = joined(
                    {{{"--timing-only", "", "Time every launch, and read no counters", Arity::none},
                      {"--sample-only", "", "Sample the GPU's units, and hold up no launch to count it", Arity::none},
                      {"--count", "", "Count launches even in a process that works with other ranks or GPUs",
                       Arity::none},
                      {"--prove", "", "Time the program's own launches at fewer blocks and SMs; needs no counters",
                       Arity::none},
                      {"--lines", "", "Find the source lines at which the top kernels stall", Arity::none},
                      {"--replay", "", "Repeat each kernel's first launch until all is counted", Arity::none},
                      {"--kernel", "REGEX", "Only kernels whose mangled or demangled name has a match"},
                      {"--skip", "N", "Leave out the first N launches of each process"},
                      {"--nvtx", "NAME", "Only launches made while an NVTX range of this name is open"},
                      {"--metric", "NAME", "Also count this CUPTI metric; repeatable", Arity::many},
                      {"--output-dir", "FOLDER", "Keep a report for each process here, named by host and rank"}},
                     output_flags()})},
      .run = run_profile,
      .runs_program = true};
}

}  // namespace warpbound
