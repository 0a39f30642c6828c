#include "analyzer/inputs/devices/profiles.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "models/base/errors.hpp"
#include "models/base/strings.hpp"
#include "models/data/catalogue.hpp"
#include "models/data/gpu_names.hpp"
#include "reports/json/format.hpp"
#include "support/embedded.hpp"
#include "support/environment.hpp"
#include "support/json_file.hpp"

namespace warpbound {

EmbeddedFiles builtin_profile_files();

const std::vector<DeviceProfile>& catalogue_profiles() {
  static const std::vector<DeviceProfile> profiles = [] {
    std::vector<DeviceProfile> all;
    for (const Product& product : catalogue()) all.push_back(product.profile);
    for (const EmbeddedFile& file : builtin_profile_files()) {
      DeviceProfile measured = read_profile(parse_json(std::string(file.text)));
      const auto published = std::ranges::find(all, measured.name, &DeviceProfile::name);
      (published == all.end() ? all.emplace_back() : *published) = std::move(measured);
    }
    return all;
  }();
  return profiles;
}

const std::vector<DeviceProfile>& builtin_profiles() {
  static const std::vector<DeviceProfile> profiles = [] {
    std::vector<DeviceProfile> chosen;
    for (const DeviceProfile& profile : catalogue_profiles()) {
      const auto product = std::ranges::find(
          catalogue(), profile.name, [](const Product& each) -> const std::string& { return each.profile.name; });
      if (product == catalogue().end() || product->is_compared) chosen.push_back(profile);
    }
    std::ranges::sort(chosen, {}, &DeviceProfile::name);
    return chosen;
  }();
  return profiles;
}

const DeviceProfile* find_builtin_profile(std::string_view name) {
  const Product* product = find_product(name);
  for (const DeviceProfile& profile : catalogue_profiles()) {
    if (product != nullptr ? profile.name == product->profile.name
                           : profile.name == lowercase(name) || profile.display_name == name)
      return &profile;
  }
  return nullptr;
}

DeviceProfile load_device(const std::string& name_or_path) {
  std::error_code ignored;
  const bool is_path = contains(name_or_path, "/") || lowercase(name_or_path).ends_with(".json") ||
                       std::filesystem::is_regular_file(name_or_path, ignored);
  if (is_path) return read_json_file(name_or_path, read_profile);
  if (const DeviceProfile* profile = find_builtin_profile(name_or_path)) return *profile;
  const std::string family = gpu_model(name_or_path);
  std::vector<std::string> relatives;
  for (const DeviceProfile& profile : catalogue_profiles()) {
    if (!family.empty() && gpu_model(profile.display_name) == family) relatives.push_back(profile.name);
  }
  throw InputError(concat("unknown device '", name_or_path, "'; give a profile file, or one of ",
                          relatives.empty()
                              ? "the names that `warpbound devices` lists, such as h100, a100-40gb or rtx4090"
                              : "its family, which may be much faster or slower: " + join(relatives, ", ")));
}

std::string driver_label(const DeviceAttributes& gpu) {
  const int version = gpu.driver_version.value_or(0);
  return concat("driver for CUDA ", version / 1000, ".", version % 1000 / 10);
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
  for (const DeviceProfile& profile : catalogue_profiles()) {
    if (profile.source == ProfileSource::measured && describes(profile, gpu)) return profile;
  }
  DeviceProfile profile = profile_from(gpu);
  if (gpu.integrated && profile.memory_clock_mhz)
    notes.emplace_back(
        "An integrated GPU misreports its memory's clock, so DRAM's peak is in doubt until calibrate has run.");
  return profile;
}

}  // namespace warpbound
