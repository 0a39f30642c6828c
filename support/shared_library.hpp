#pragma once

#include <filesystem>
#include <string>
#include <vector>

#define WARPBOUND_SPELLED(name) #name
// Gives the library's function of that name, typed as its header declares it. The lookup happens on first use, with the
// versioned name that the header's macros make.
#define WARPBOUND_LOADED(library, function)                                                   \
  ([] {                                                                                       \
    static auto* const loaded_function =                                                      \
        reinterpret_cast<decltype(&(function))>((library).find(WARPBOUND_SPELLED(function))); \
    return loaded_function;                                                                   \
  }())

namespace warpbound {

// NVIDIA's libraries are loaded when first needed, and stay loaded, so that one program serves machines without them.
class SharedLibrary {
 public:
  enum class Search { loader, loader_and_toolkit };

  // Loads the first of `names` that is found, or throws a MachineError that ends in `cure`.
  SharedLibrary(const std::vector<std::string>& names, Search search, const std::string& cure);

  // Preloads a library from the same folder. This one opens it by its bare name, which fails outside the loader's path
  // unless it is already loaded.
  void load_companion(const std::string& name) const;

  [[nodiscard]] void* find(const char* symbol) const;
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  void* handle_ = nullptr;
  std::filesystem::path path_;
};

}  // namespace warpbound
