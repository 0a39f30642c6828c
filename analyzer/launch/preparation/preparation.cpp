#include "analyzer/launch/preparation/preparation.hpp"

#include "analyzer/compiler/triton_launch.hpp"
#include "analyzer/launch/preparation/symbols.hpp"
#include "analyzer/launch/preparation/type_check.hpp"
#include "analyzer/simulator/ptx/parser.hpp"
#include "models/base/demangle.hpp"
#include "models/base/number_text.hpp"
#include "models/occupancy/launch_occupancy.hpp"

namespace warpbound {
namespace {

void take_fixed_size(std::optional<Dim3>& stated, const std::optional<Dim3>& fixed, std::string_view what) {
  if (fixed && stated && *fixed != *stated) {
    throw ImpossibleLaunch(
        concat("the kernel requires a ", what, " of ", size_label(*fixed), ", not ", size_label(*stated)));
  }
  if (fixed) stated = fixed;
}

// Empty where there is no PTX that can be read. Sizes and the symbol's own types are then all there is to check.
sim::PtxModule declarations_of(const BuiltKernel& built, const LaunchEntry& launch) {
  if (built.ptx().empty() || (!launch.arguments && launch.symbols.empty())) return {};
  try {
    return sim::parse_ptx(built.ptx());
  } catch (const InputError&) {
    return {};
  }
}

}  // namespace

PreparedLaunch prepare(LaunchEntry launch, BuiltKernel built, const Architecture& arch) {
  const CompiledKernel& kernel = built.kernel;
  const std::string& built_for = built.module->contents.arch;
  if (!runs_on(built_for, arch.name))
    throw InputError(concat("the code is for ", built_for, ", and the device is ", arch.name));

  const std::string demangled = demangle(kernel.symbol);
  if (launch.name.empty()) launch.name = function_name(demangled);
  if (built.triton) launch_as_triton(*built.triton, kernel, launch);
  take_fixed_size(launch.cluster, kernel.cluster, "cluster");
  take_fixed_size(launch.block, kernel.required_block, "block");
  const sim::PtxModule ptx = declarations_of(built, launch);
  Signature signature = signature_of(kernel, built.module->declarations, ptx);
  if (launch.arguments) check_arguments(*launch.arguments, signature);
  launch.symbols = resolved(std::move(launch.symbols), *built.module, ptx);
  launch.resources = kernel.resources;
  Observation observation = describe(launch, &arch);
  observation.demangled = demangled;
  if (!built.module->left_out.empty()) observation.notes.push_back(built.module->left_out);
  if (built.triton) observation.parameters = built.triton->parameters;
  return {std::move(launch), std::move(built), std::move(signature), std::move(observation)};
}

bool is_possible(const Observation& observation, const Architecture& arch) {
  return calculate_occupancy(observation, arch, std::nullopt).obstacles.empty();
}

}  // namespace warpbound
