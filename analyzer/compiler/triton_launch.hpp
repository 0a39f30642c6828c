#pragma once

#include "analyzer/compiler/compiler.hpp"
#include "analyzer/inputs/binary/cubin.hpp"
#include "analyzer/inputs/binary/triton_metadata.hpp"
#include "analyzer/launch/files/launch_entry.hpp"

namespace warpbound {

// What Triton's own assembler made of this PTX of its cache: that is what runs, and the toolkit's may be too old for
// the text. Unset where there is none, the text was changed since, or the options would change the code.
std::optional<Module> triton_cubin_for(const std::filesystem::path& ptx, const CompilerOptions& options);

// Completes the launch as Triton's own launcher would: its block, shared memory and cluster, a grid that counts blocks
// instead of clusters, and the scratch buffers that follow the kernel's own arguments.
void launch_as_triton(const TritonLaunch& triton, const CompiledKernel& kernel, LaunchEntry& launch);

}  // namespace warpbound
