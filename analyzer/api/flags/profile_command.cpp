#include "analyzer/api/flags/command.hpp"
#include "support/numbers.hpp"

namespace warpbound {
namespace {

Answer answer_profile(const Arguments& arguments, const Client& client) {
  CounterFlags counters{.timing_only = arguments.has("--timing-only"),
                        .sample_only = arguments.has("--sample-only"),
                        .count = arguments.has("--count"),
                        .replay = arguments.has("--replay")};
  for (const std::string& list : arguments.all("--metric")) {
    for (const std::string_view metric : split(list, ',')) counters.metrics.emplace_back(trim(metric));
  }
  const auto parse_skip = [](const auto& text) { return parse_count(text, 0, std::int64_t{1} << 40); };
  const ProfileSettings settings{.counters = counter_mode_of(counters),
                                 .prove = arguments.has("--prove"),
                                 .lines = arguments.has("--lines"),
                                 .kernel = arguments.text("--kernel"),
                                 .skip = arguments.get("--skip", parse_skip).value_or(0),
                                 .nvtx_range = arguments.text("--nvtx"),
                                 .folder = arguments.text("--output-dir").value_or("")};
  return answer(ProfileRequest{arguments.operands, settings, client.program()});
}

}  // namespace

Command profile_command() {
  return {
      {.name = "profile",
       .summary = "Rank an unmodified program's kernels by GPU time, and give each a verdict",
       .examples = "  warpbound profile -- python train.py\n"
                   "  warpbound profile --nvtx step --kernel gemm -o step.json -- ./app --size 4096\n"
                   "  srun warpbound profile --output-dir ranks -- ./app && warpbound report ranks/*.json",
       .operands = Flag{"program", "", "The program; every word after its name is its own", Arity::many},
       .flags = {{"--timing-only", "", "Time every launch, and read no counters", Arity::none},
                 {"--sample-only", "", "Sample the GPU's units, and hold up no launch to count it", Arity::none},
                 {"--count", "", "Count launches even in a process that works with other ranks or GPUs", Arity::none},
                 {"--prove", "", "Time the program's own launches at fewer blocks and SMs; needs no counters",
                  Arity::none},
                 {"--lines", "", "Find the source lines at which the top kernels stall", Arity::none},
                 {"--replay", "", "Repeat each kernel's first launch until all is counted", Arity::none},
                 {"--kernel", "REGEX", "Only kernels whose mangled or demangled name has a match"},
                 {"--skip", "N", "Leave out the first N launches of each process"},
                 {"--nvtx", "NAME", "Only launches made while an NVTX range of this name is open"},
                 {"--metric", "NAME", "Also count this CUPTI metric; repeatable", Arity::many},
                 {"--output-dir", "FOLDER", "Keep a report for each process here, named by host and rank"}},
       .wraps_program = true},
      answer_profile};
}

}  // namespace warpbound
