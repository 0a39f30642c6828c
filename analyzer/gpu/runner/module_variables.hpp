#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/gpu/driver/driver.hpp"

namespace warpbound {

struct ModuleVariable {
  CUdeviceptr address = 0;
  std::size_t bytes = 0;
};

// Unset where the module has none of this name.
std::optional<ModuleVariable> find_variable(CUmodule module, const std::string& name);

// Those that a kernel can write to. `cubin` is what the module was loaded from.
std::vector<ModuleVariable> writable_variables(CUmodule module, std::string_view cubin);

}  // namespace warpbound
