#include "analyzer/api/flags/inspect_flags.hpp"
#include "analyzer/api/flags/shared_flags.hpp"

namespace warpbound {
namespace {

Answer answer_inspect(const Arguments& arguments, const Client& client) {
  if (arguments.operands.empty()) throw InputError("inspect needs a file or a folder, or - for standard input");
  InspectOptions options = inspect_options_from(arguments, client);
  options.order = arguments.get("--sort", [](const auto& text) { return parse_enum<KernelOrder>(text, "order"); });
  options.purpose = client.shows_only_summary ? InspectFor::summary : InspectFor::listing;
  return answer(InspectRequest{recognise_all(arguments.operands), std::move(options)});
}

}  // namespace

Command inspect_command() {
  return {{.name = "inspect",
           .summary = "List the resources and occupancy of every kernel of a build, with no GPU",
           .examples = "  warpbound inspect build/ --block 256\n"
                       "  warpbound inspect libkernels.so --arch sm_90 --kernel gemm --sort registers\n"
                       "  warpbound inspect examples/kernels.cu --arch sm_80,sm_90 --device h100\n"
                       "  make 2>&1 | warpbound inspect -",
           .operands = Flag{"input", "", "Binaries, compiler logs, .cu or .ptx files, or folders; - is standard input",
                            Arity::many},
           .flags = joined({inspect_flags(),
                            {{"--sort", "ORDER", "List every kernel by: " + join(names_of<KernelOrder>(), ", ")}}})},
          answer_inspect};
}

}  // namespace warpbound
