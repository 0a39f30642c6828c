#pragma once

#include "analyzer/compiler/module.hpp"

namespace warpbound {

// What Triton's own assembler made of this PTX of its cache: that is what runs, and the toolkit's may be too old for
// the text. Unset where there is none, the text was changed since, or the options would change the code.
std::optional<Module> triton_cubin_for(const std::filesystem::path& ptx, const CompilerOptions& options);

}  // namespace warpbound
