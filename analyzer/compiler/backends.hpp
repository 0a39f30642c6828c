#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analyzer/launch/files/launch_entry.hpp"
#include "models/base/errors.hpp"

namespace warpbound {

struct Source {
  std::filesystem::path path;  // empty for embedded text
  std::string text;
  bool is_ptx = false;
  std::string instance;  // a template kernel to instantiate: "scale<float>"
};

// The paths by which a compiler reached the user's folders, each with the folder's own.
using Links = std::vector<std::pair<std::string, std::string>>;

std::string with_own_paths(std::string text, const Links& links);

// What a compiler says that it used.
struct CompilerTrace {
  std::set<std::string> headers;
  std::vector<std::string> folders;   // where it searches for them
  std::vector<std::string> programs;  // and their own files; some need not exist
};

struct CompilerOutput {
  std::string image;
  std::string log;
  std::string ptx;           // of a source
  std::string declarations;  // the source with its headers and macros resolved, where the compiler gives that
  Links links;
  std::optional<CompilerTrace> trace;
};

// A compiler, and all that its output depends on besides the source, its headers and the options.
struct Backend {
  std::string name;
  std::function<CompilerOutput(const Source&, const CompilerOptions&)> compile;
  std::vector<std::string> identity;
  std::vector<std::string> environment_flags;  // which it adds to the options
  bool traces = false;                         // Its output says what it used.
  std::vector<std::string> folders;            // where one that does not finds its own headers
};

// The flags that nvcc and NVRTC spell alike.
std::vector<std::string> common_flags(const CompilerOptions& options);

// False if the same flags may give another output, although no header and no program has changed.
bool is_repeatable(const std::vector<std::string>& flags);

struct CompileError : InputError {
  CompileError(const std::string& message, CompilerOutput so_far) : InputError(message), output(std::move(so_far)) {}
  CompilerOutput output;
};

// Throws a CompileError with the first of the compiler's messages, or a MachineError.
[[noreturn]] void fail_to_compile(std::string_view compiler, CompilerOutput output);

// Unset where there is none, or where WARPBOUND_COMPILER=nvrtc asks to do without.
std::optional<std::filesystem::path> find_nvcc();
Backend nvcc_backend(const std::filesystem::path& nvcc);

bool has_nvrtc();
Backend nvrtc_backend();

// PTX without nvcc.
Backend jit_link_backend();

}  // namespace warpbound
