#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/compiler/module.hpp"

// Takes out of a file what keeps it from compiling and is no part of the kernel that is wanted. Lines keep their
// numbers.
namespace warpbound {

// With `throw` as the body of each function that has one of these lines. Device code cannot throw, so what compiles
// afterwards has lost only host code.
std::string without_bodies_at(std::string source, const std::vector<int>& lines);

// The lines of that file at which the compiler's messages name an error.
std::vector<int> lines_with_errors(std::string_view messages, std::string_view path);

// Each kernel's code without its comments, by symbol. All other functions' is joined under "".
std::map<std::string, std::string> bodies_of_ptx(std::string_view ptx);
// The other kernels do nothing.
std::string with_only_kernel(std::string ptx, const std::string& symbol);

// Neither host code nor another kernel that the assembler refuses need keep a kernel from being judged. `failed` is
// what became of the whole source. Unset if leaving them out does not help.
std::optional<Module> isolated_module(Source source, const CompilerOptions& options, const std::string& kernel,
                                      CompilerOutput failed);

}  // namespace warpbound
