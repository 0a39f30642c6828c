#include "support/shared_library.hpp"

#include <dlfcn.h>
#include <link.h>

#include "models/base/errors.hpp"
#include "models/base/strings.hpp"
#include "support/toolkit.hpp"

namespace warpbound {

SharedLibrary::SharedLibrary(const std::vector<std::string>& names, Search search, const std::string& cure) {
  std::vector<std::filesystem::path> folders{""};
  if (search == Search::loader_and_toolkit) {
    for (const auto& root : toolkit_roots())
      folders.insert(folders.end(), {root / "lib64", root / "lib", root / "extras/CUPTI/lib64"});
  }
  for (const std::string& name : names) {
    for (const auto& folder : folders) {
      handle_ = dlopen((folder / name).c_str(), RTLD_NOW | RTLD_LOCAL);
      if (handle_ == nullptr) continue;
      link_map* loaded = nullptr;
      path_ = dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&loaded)) == 0 ? loaded->l_name : name;
      return;
    }
  }
  throw MachineError(concat(names.front(), " was not found: ", cure));
}

void SharedLibrary::load_companion(const std::string& name) const {
  dlopen((path_.parent_path() / name).c_str(), RTLD_NOW | RTLD_LOCAL);
}

void* SharedLibrary::find(const char* symbol) const {
  void* address = dlsym(handle_, symbol);
  if (address == nullptr) throw MachineError(concat(path_.string(), " is too old: it lacks ", symbol));
  return address;
}

}  // namespace warpbound
