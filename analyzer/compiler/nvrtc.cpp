#include "analyzer/compiler/backends.hpp"
#include "models/base/errors.hpp"
#include "support/toolkit.hpp"

#if WARPBOUND_HAS_CUDA

#include <cuda.h>
#include <nvrtc.h>

#include <algorithm>
#include <memory>

#include "analyzer/compiler/dependencies.hpp"
#include "models/base/strings.hpp"
#include "support/shared_library.hpp"

#define NVRTC(function) WARPBOUND_LOADED(nvrtc(), function)

namespace warpbound {
namespace {

const SharedLibrary& nvrtc() {
  static const SharedLibrary library = [] {
    SharedLibrary loaded({concat("libnvrtc.so.", CUDA_VERSION / 1000), "libnvrtc.so.13", "libnvrtc.so.12"},
                         SharedLibrary::Search::loader_and_toolkit,
                         "install the CUDA Toolkit, or set CUDA_HOME to where it is");
    int major = 0;
    int minor = 0;
    reinterpret_cast<decltype(&nvrtcVersion)>(loaded.find("nvrtcVersion"))(&major, &minor);
    loaded.load_companion(concat("libnvrtc-builtins.so.", major, ".", minor));
    return loaded;
  }();
  return library;
}

std::vector<std::string> toolkit_folders() {
  std::vector<std::string> folders;
  for (const auto& root : toolkit_roots()) {
    for (const char* folder : {"include", "include/cccl"}) folders.push_back(std::filesystem::absolute(root / folder));
  }
  return folders;
}

std::vector<std::string> flags_of(const Source& source, const CompilerOptions& options) {
  std::vector<std::string> flags = common_flags(options);
  for (const std::string& define : options.defines) flags.push_back("-D" + define);
  if (source.path.empty()) return flags;
  flags.push_back("-I" + std::filesystem::absolute(source.path).parent_path().string());
  for (const std::string& folder : options.includes) flags.push_back("-I" + folder);
  for (const std::string& folder : toolkit_folders()) flags.push_back("-I" + folder);
  return flags;
}

CompilerOutput compile_with_nvrtc(const Source& source, const CompilerOptions& options) {
  const std::string name = source.path.empty() ? "embedded.cu" : std::filesystem::absolute(source.path).string();
  nvrtcProgram program = nullptr;
  if (NVRTC(nvrtcCreateProgram)(&program, source.text.c_str(), name.c_str(), 0, nullptr, nullptr) != NVRTC_SUCCESS) {
    throw MachineError("NVRTC cannot start");
  }
  const std::unique_ptr<nvrtcProgram, nvrtcResult (*)(nvrtcProgram*)> owner(&program, NVRTC(nvrtcDestroyProgram));
  if (!source.instance.empty()) NVRTC(nvrtcAddNameExpression)(program, source.instance.c_str());

  const std::vector<std::string> flags = flags_of(source, options);
  std::vector<const char*> pointers(flags.size());
  std::transform(flags.begin(), flags.end(), pointers.begin(), [](const std::string& flag) { return flag.c_str(); });
  const nvrtcResult result = NVRTC(nvrtcCompileProgram)(program, static_cast<int>(pointers.size()), pointers.data());

  CompilerOutput output;
  std::size_t size = 0;
  NVRTC(nvrtcGetProgramLogSize)(program, &size);
  output.log.resize(size);
  NVRTC(nvrtcGetProgramLog)(program, output.log.data());
  std::erase(output.log, '\0');
  if (result != NVRTC_SUCCESS) fail_to_compile("NVRTC (which takes no host code; nvcc does)", output);
  NVRTC(nvrtcGetCUBINSize)(program, &size);
  output.image.resize(size);
  NVRTC(nvrtcGetCUBIN)(program, output.image.data());
  if (NVRTC(nvrtcGetPTXSize)(program, &size) == NVRTC_SUCCESS) {
    output.ptx.resize(size);
    NVRTC(nvrtcGetPTX)(program, output.ptx.data());
    std::erase(output.ptx, '\0');
  }
  return output;
}

}  // namespace

bool has_nvrtc() {
  try {
    return !nvrtc().path().empty();
  } catch (const MachineError&) {
    return false;
  }
}

Backend nvrtc_backend() {
  // Identifies the library as it was loaded, which stays in use although its file is replaced.
  static const std::string stamp = file_stamp(nvrtc().path());
  Backend backend{
      .name = "NVRTC", .compile = compile_with_nvrtc, .identity = toolkit_folders(), .folders = toolkit_folders()};
  backend.identity.insert(backend.identity.end(), {nvrtc().path(), stamp});
  return backend;
}

}  // namespace warpbound

#else

namespace warpbound {

bool has_nvrtc() { return false; }

Backend nvrtc_backend() {
  throw MachineError("nvcc was not found: install the CUDA Toolkit, or set CUDA_HOME to where it is");
}

}  // namespace warpbound

#endif
