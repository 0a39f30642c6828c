#include <algorithm>
#include <cstdint>
#include <memory>

#include "analyzer/compiler/backends.hpp"
#include "analyzer/compiler/dependencies.hpp"
#include "models/base/strings.hpp"
#include "support/shared_library.hpp"

namespace warpbound {
namespace {

// Declared here because nvJitLink's header wraps each function in one that names a single toolkit release.
using Handle = void*;
extern "C" {
int nvJitLinkCreate(Handle*, std::uint32_t, const char**);
int nvJitLinkDestroy(Handle*);
int nvJitLinkAddData(Handle, int, const void*, std::size_t, const char*);
int nvJitLinkComplete(Handle);
int nvJitLinkGetLinkedCubinSize(Handle, std::size_t*);
int nvJitLinkGetLinkedCubin(Handle, void*);
int nvJitLinkGetErrorLogSize(Handle, std::size_t*);
int nvJitLinkGetErrorLog(Handle, char*);
}
constexpr int kInputIsPtx = 2;

const SharedLibrary& jit_link() {
  static const SharedLibrary library({"libnvJitLink.so.13", "libnvJitLink.so.12"},
                                     SharedLibrary::Search::loader_and_toolkit,
                                     "PTX needs it or nvcc: install the CUDA Toolkit, or set CUDA_HOME to where it is");
  return library;
}

#define JIT_LINK(function) WARPBOUND_LOADED(jit_link(), function)

CompilerOutput assemble_with_jit_link(const Source& source, const CompilerOptions& options) {
  const std::string target = "-arch=" + options.arch.value_or("");
  const std::string cap = concat("-maxrregcount=", options.max_registers.value_or(0));
  std::vector<const char*> flags{target.c_str()};
  if (options.max_registers) flags.push_back(cap.c_str());

  Handle linker = nullptr;
  if (JIT_LINK(nvJitLinkCreate)(&linker, flags.size(), flags.data()) != 0)
    fail_to_compile("nvJitLink", {.log = "Unsupported gpu architecture " + target, .ptx = source.text});
  const std::unique_ptr<Handle, int (*)(Handle*)> owner(&linker, JIT_LINK(nvJitLinkDestroy));
  CompilerOutput output;
  std::size_t size = 0;
  if (JIT_LINK(nvJitLinkAddData)(linker, kInputIsPtx, source.text.c_str(), source.text.size() + 1,
                                 source.path.c_str()) != 0 ||
      JIT_LINK(nvJitLinkComplete)(linker) != 0) {
    JIT_LINK(nvJitLinkGetErrorLogSize)(linker, &size);
    output.log.resize(size + 1);
    JIT_LINK(nvJitLinkGetErrorLog)(linker, output.log.data());
    std::erase(output.log, '\0');
    fail_to_compile("nvJitLink", {.log = output.log, .ptx = source.text});
  }
  JIT_LINK(nvJitLinkGetLinkedCubinSize)(linker, &size);
  output.image.resize(size);
  JIT_LINK(nvJitLinkGetLinkedCubin)(linker, output.image.data());
  return output;
}

}  // namespace

Backend jit_link_backend() {
  // Identifies the library as it was loaded, which stays in use although its file is replaced.
  static const std::string stamp = file_stamp(jit_link().path());
  return {.name = "nvJitLink", .compile = assemble_with_jit_link, .identity = {jit_link().path(), stamp}};
}

}  // namespace warpbound
