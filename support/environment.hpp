#pragma once

#include <sys/resource.h>

#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>

namespace warpbound {

// An empty variable counts as unset.
inline std::optional<std::string> environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? std::optional<std::string>(value) : std::nullopt;
}

// Returns the folder for measured profiles and compiled code.
inline std::filesystem::path cache_folder() {
  if (const auto folder = environment_variable("WARPBOUND_CACHE")) return *folder;
  const std::filesystem::path home = environment_variable("HOME").value_or("");
  return std::filesystem::path(environment_variable("XDG_CACHE_HOME").value_or(home / ".cache")) / "warpbound";
}

// Says whether ulimit caps this resource.
inline bool has_limit(decltype(RLIMIT_AS) resource) {
  rlimit limit{};
  return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

}  // namespace warpbound
