#pragma once

#include <cstdlib>
#include <optional>
#include <string>

namespace warpbound {

// An empty variable counts as unset.
inline std::optional<std::string> environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? std::optional<std::string>(value) : std::nullopt;
}

}  // namespace warpbound
