#pragma once

#include <optional>

#include "analyzer/compiler/compiler.hpp"
#include "probes/probe.hpp"

namespace warpbound {

// The probe, compiled so that it is given `registers` per thread, or as near as the compiler allows.
BuiltKernel build_with_registers(Compiler& compiler, const ProbeLaunch& probe, std::optional<int> registers);

}  // namespace warpbound
