#include "analyzer/api/flags/input_flags.hpp"

namespace warpbound {
namespace {

Answer answer_diff(const Arguments& arguments, const Client& client) {
  if (arguments.operands.size() != 2) throw InputError("diff needs two inputs: OLD NEW");
  const std::vector<Input> inputs = recognise_all(arguments.operands);
  return answer(DiffRequest{inputs[0], inputs[1], input_options_from(arguments, client, inputs)});
}

}  // namespace

Command diff_command() {
  return {
      {.name = "diff",
       .summary = "Show which kernels changed between two builds or runs, and why",
       .examples = "  warpbound diff old/libkernels.so new/libkernels.so --block 256\n"
                   "  warpbound diff main.json branch.json --format markdown",
       .operands = Flag{"inputs", "", "OLD NEW: each is what inspect or analyze takes, or a saved report", Arity::many},
       .flags = input_flags()},
      answer_diff};
}

}  // namespace warpbound
