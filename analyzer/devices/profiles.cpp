#include "analyzer/devices/profiles.hpp"

#include <nlohmann/json.hpp>

#include "models/base/errors.hpp"
#include "models/base/strings.hpp"
#include "models/data/gpu_names.hpp"
#include "reports/json/format.hpp"
#include "support/embedded.hpp"
#include "support/environment.hpp"
#include "support/json_file.hpp"

namespace warpbound {

EmbeddedFiles builtin_profile_files();

namespace {

std::filesystem::path cache_folder() {
  if (const auto folder = environment_variable("WARPBOUND_CACHE")) return *folder;
  const std::filesystem::path home = environment_variable("HOME").value_or("");
  return std::filesystem::path(environment_variable("XDG_CACHE_HOME").value_or(home / ".cache")) / "warpbound";
}

}  // namespace

const std::vector<DeviceProfile>& builtin_profiles() {
  static const std::vector<DeviceProfile> profiles = [] {
    std::vector<DeviceProfile> read;
    for (const EmbeddedFile& file : builtin_profile_files())
      read.push_back(read_profile(parse_json(std::string(file.text))));
    return read;
  }();
  return profiles;
}

const DeviceProfile* find_builtin_profile(std::string_view name) {
  const std::string model = gpu_model(name);
  for (const DeviceProfile& profile : builtin_profiles()) {
    if (profile.name == model) return &profile;
  }
  return nullptr;
}

DeviceProfile load_device(const std::string& name_or_path) {
  std::error_code ignored;
  const bool is_path = contains(name_or_path, "/") || lowercase(name_or_path).ends_with(".json") ||
                       std::filesystem::is_regular_file(name_or_path, ignored);
  if (is_path) return read_json_file(name_or_path, read_profile);
  if (const DeviceProfile* profile = find_builtin_profile(name_or_path)) return *profile;
  std::vector<std::string> names;
  for (const DeviceProfile& profile : builtin_profiles()) names.push_back(profile.name);
  throw InputError(concat("unknown device '", name_or_path, "'; give a profile file, or one of ", join(names, ", ")));
}

std::filesystem::path cached_profile_path(const DeviceAttributes& gpu) {
  return cache_folder() / concat("gpu-", gpu.uuid, ".json");
}

std::optional<DeviceProfile> cached_profile(const DeviceAttributes& gpu) {
  std::error_code ignored;
  if (gpu.uuid.empty() || !std::filesystem::exists(cached_profile_path(gpu), ignored)) return std::nullopt;
  return read_json_file(cached_profile_path(gpu), read_profile);
}

DeviceProfile profile_for(const DeviceAttributes& gpu, std::vector<std::string>& notes) {
  try {
    if (auto profile = cached_profile(gpu)) return std::move(*profile);
  } catch (const Error& error) {
    notes.push_back(concat("The cached profile was passed over; calibrate replaces it. ", error.what()));
  }
  for (const DeviceProfile& profile : builtin_profiles()) {
    if (describes(profile, gpu)) return profile;
  }
  return profile_from(gpu);
}

}  // namespace warpbound
