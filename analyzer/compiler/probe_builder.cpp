#include "analyzer/compiler/probe_builder.hpp"

namespace warpbound {

BuiltKernel build_with_registers(Compiler& compiler, const ProbeLaunch& probe, std::optional<int> registers) {
  // The ballast's path needs a few registers of its own, so its size is corrected until the count is right.
  constexpr int attempts = 4;
  constexpr int usual_overhead = 6;
  BuiltKernel built;
  int ballast = registers.value_or(0) - usual_overhead;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    CompilerOptions options = probe.launch.compiler;
    options.max_registers = registers;
    if (ballast > 0) options.defines.push_back(concat("BALLAST=", ballast));
    built.module = compiler.build_text(probe_source(probe.file), options);
    built.kernel = built.module->contents.kernels.at(0);
    const int missing = registers.value_or(0) - built.kernel.resources.registers.value_or(0);
    const bool spills = built.kernel.resources.spill_store_bytes > 0;
    if (ballast <= 0 || (missing <= 0 && !spills)) break;
    ballast += spills ? -2 : missing;
  }
  return built;
}

}  // namespace warpbound
