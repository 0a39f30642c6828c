#pragma once

#include <string>
#include <vector>

#include "analyzer/inputs/binary/cubin.hpp"

namespace warpbound {

// The kernels that `name` can mean: a symbol, a signature, or a C++ name with or without namespaces and template
// arguments. Closer matches hide looser ones.
std::vector<const CompiledKernel*> kernels_named(const Cubin& cubin, const std::string& name);

// The only such kernel, or an InputError that lists the candidates. An empty name means the file's only kernel.
const CompiledKernel& kernel_named(const Cubin& cubin, const std::string& name);

// The kernel that naming a template instance added. Aliases and default arguments make its name differ from `name`.
const CompiledKernel& instantiated_kernel(const Cubin& before, const Cubin& after, const std::string& name);

}  // namespace warpbound
