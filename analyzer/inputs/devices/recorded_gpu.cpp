#include "analyzer/inputs/devices/recorded_gpu.hpp"

#include <algorithm>
#include <cmath>

#include "analyzer/inputs/devices/profiles.hpp"
#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"
#include "models/data/catalogue.hpp"
#include "models/data/chip_traits.hpp"
#include "models/data/gpu_names.hpp"

namespace warpbound {
namespace {

// A GeForce computes at a slightly lower memory clock than it draws at.
constexpr double kSameMemory = 0.035;

// Exports print sampled clocks, to three digits.
bool is_near(double a, double b) { return std::abs(a / b - 1) < 0.03; }

std::optional<double> memory_clock_of(const DeviceAttributes& gpu) {
  return gpu.memory_clock_mhz ? gpu.memory_clock_mhz : gpu.running_memory_clock_mhz;
}

// Returns the log ratio between the file's memory speed and the profile's, or nothing if the file shows none.
std::optional<double> memory_gap(const DeviceProfile& profile, const DeviceAttributes& gpu) {
  const auto clock_mhz = memory_clock_of(gpu);
  if (gpu.dram_peak_gb_per_s > 0.0 && profile.dram.peak_gb_per_s)
    return std::abs(std::log(*gpu.dram_peak_gb_per_s / *profile.dram.peak_gb_per_s));
  if (clock_mhz > 0.0 && profile.memory_clock_mhz) return std::abs(std::log(*clock_mhz / *profile.memory_clock_mhz));
  return std::nullopt;
}

// Picks the product whose memory is the file's. Returns null if the file allows several that differ.
const DeviceProfile* only_fit(std::vector<const Product*> products, const DeviceAttributes& gpu) {
  const auto gap = [&](const Product* product) { return memory_gap(product->profile, gpu).value_or(0); };
  std::erase_if(products, [&](const Product* product) { return gap(product) > kSameMemory; });
  const auto is_like_first = [&](const Product* product) {
    const DeviceProfile& first = products.front()->profile;
    return product->profile.arch == first.arch && product->profile.sm_count == first.sm_count &&
           is_near(*product->profile.dram.peak_gb_per_s, *first.dram.peak_gb_per_s);
  };
  if (products.empty() || !std::ranges::all_of(products, is_like_first)) return nullptr;
  return find_builtin_profile(products.front()->profile.name);
}

// Returns null if the file does not settle which product it is.
const DeviceProfile* identified(const DeviceAttributes& gpu) {
  const std::vector<const Product*> products = products_like(gpu);
  if (!gpu.display_name.empty() && products.size() == 1) return find_builtin_profile(products.front()->profile.name);
  const bool has_figures = gpu.capability != 0 && (gpu.sm_count != 0 || memory_clock_of(gpu) || gpu.dram_peak_gb_per_s);
  return has_figures ? only_fit(products, gpu) : nullptr;
}

void scale_rates(MemoryLevel& level, double factor) {
  for (auto* rate : {&level.peak_gb_per_s, &level.read_gb_per_s, &level.write_gb_per_s, &level.copy_gb_per_s,
                     &level.random_gb_per_s}) {
    if (*rate) **rate *= factor;
  }
}

// Adjusts the profile to the clocks and sizes that the file states.
DeviceProfile as_recorded(DeviceProfile profile, const DeviceAttributes& gpu) {
  const bool is_published = profile.source == ProfileSource::data_sheet || profile.source == ProfileSource::attributes;
  if (is_published && gpu.sm_clock_mhz > 0) {
    for (PipeRates& rates : profile.pipes.values) {
      if (rates.peak_gops) *rates.peak_gops *= gpu.sm_clock_mhz / profile.sm_clock_mhz;
    }
    profile.sm_clock_mhz = gpu.sm_clock_mhz;
  }
  if (is_published && !gpu.display_name.empty()) profile.display_name = gpu.display_name;
  if (is_published && gpu.l2_bytes > 0) profile.l2.bytes = gpu.l2_bytes;
  if (is_published && gpu.memory_bytes > 0) profile.dram.bytes = gpu.memory_bytes;
  if (traits_of(compute_capability(profile.arch)).is_integrated) return profile;

  if (!profile.dram.peak_gb_per_s && !profile.dram.read_gb_per_s) profile.dram.peak_gb_per_s = gpu.dram_peak_gb_per_s;
  // A sampled clock reads low in a short launch, so only a stated peak or the nominal clock changes the ceiling.
  const double factor =
      gpu.dram_peak_gb_per_s > 0.0 && profile.dram.peak_gb_per_s ? *gpu.dram_peak_gb_per_s / *profile.dram.peak_gb_per_s
      : gpu.memory_clock_mhz > 0.0 && profile.memory_clock_mhz   ? *gpu.memory_clock_mhz / *profile.memory_clock_mhz
                                                                 : 1;
  constexpr double beyond_belief = 3;
  if (is_near(factor, 1) || factor > beyond_belief || factor < 1 / beyond_belief) return profile;
  scale_rates(profile.dram, factor);
  if (profile.memory_clock_mhz) *profile.memory_clock_mhz *= factor;
  return profile;
}

// Describes the recorded GPU, if it cannot be `given`.
std::optional<std::string> contradiction(const DeviceProfile& given, const DeviceAttributes& gpu) {
  if (gpu.capability != 0 && gpu.capability != compute_capability(given.arch)) return concat("sm_", gpu.capability);
  if (gpu.sm_count != 0 && gpu.sm_count != given.sm_count) return concat("a GPU with ", plural(gpu.sm_count, "SM"));
  const DeviceProfile* own = identified(gpu);
  const std::string family = gpu_model(gpu.display_name), given_family = gpu_model(given.display_name);
  if (!family.empty() && !given_family.empty() && family != given_family) return gpu.display_name;
  if (own == nullptr || !given.dram.peak_gb_per_s || is_near(*own->dram.peak_gb_per_s, *given.dram.peak_gb_per_s))
    return std::nullopt;
  if (!gpu.display_name.empty()) return gpu.display_name;
  // Without a name, a slower memory may be the same GPU throttled. Only a large gap shows that it is another variant.
  constexpr double clearly = 0.12;
  return gpu.sm_count != 0 && memory_gap(given, gpu) > clearly
             ? std::optional(concat("a GPU with the memory of the ", own->name))
             : std::nullopt;
}

// "a100" may be meant for any A100; the file then says which.
const DeviceProfile* variant_meant(const DeviceProfile& given, const DeviceAttributes& gpu) {
  const DeviceProfile* builtin = find_builtin_profile(given.name);
  if (builtin == nullptr || builtin->description != given.description || given.name != gpu_model(given.display_name))
    return nullptr;
  std::vector<const Product*> products = products_like(gpu);
  std::erase_if(products,
                [&](const Product* product) { return gpu_model(product->profile.display_name) != given.name; });
  // MIG slices have their GPU's clocks, so only a name or an SM count could identify one.
  if (gpu.sm_count == 0 && gpu.display_name.empty())
    std::erase_if(products, [](const Product* product) { return contains(product->profile.display_name, "MIG"); });
  const bool is_named = !gpu.display_name.empty() && products.size() == 1;
  const DeviceProfile* variant =
      is_named ? find_builtin_profile(products.front()->profile.name) : only_fit(products, gpu);
  return variant != builtin ? variant : nullptr;
}

// A sampled clock reads low in a short launch, and never high. This lists the products just above it, the nearest
// first.
std::vector<std::string> just_above_sampled_clock(const DeviceAttributes& gpu) {
  constexpr double lowest_reading = 0.85;
  if (gpu.memory_clock_mhz || !gpu.running_memory_clock_mhz) return {};
  std::vector<const Product*> products = products_like(gpu);
  std::erase_if(products, [&](const Product* product) {
    const double nominal = product->profile.memory_clock_mhz.value_or(0);
    return *gpu.running_memory_clock_mhz > nominal || *gpu.running_memory_clock_mhz < lowest_reading * nominal;
  });
  std::ranges::stable_sort(products, {},
                           [](const Product* product) { return product->profile.memory_clock_mhz.value_or(0); });
  std::vector<std::string> names;
  names.reserve(products.size());
  for (const Product* product : products) names.push_back(product->profile.name);
  return names;
}

// Variants with the same SMs and memory clock differ only in their bus width, which not every file gives.
std::optional<DeviceProfile> likeliest(const DeviceAttributes& gpu, std::vector<std::string>& notes) {
  std::vector<std::string> names;
  for (const Product* product : products_like(gpu)) {
    if (memory_gap(product->profile, gpu).value_or(1) <= kSameMemory) names.push_back(product->profile.name);
  }
  if (names.empty()) names = just_above_sampled_clock(gpu);
  if (names.empty()) return std::nullopt;
  notes.push_back(
      concat("The file names no GPU, and fits ", join(names, ", "), ". The first is taken; --device names another."));
  return as_recorded(*find_builtin_profile(names.front()), gpu);
}

DeviceProfile checked_against(const DeviceProfile& given, const DeviceAttributes& gpu,
                              std::vector<std::string>& notes) {
  if (const DeviceProfile* variant = variant_meant(given, gpu)) {
    notes.push_back(concat("The file shows which ", given.name, " it is: the ", variant->name, "."));
    return as_recorded(*variant, gpu);
  }
  refuse_contradiction(gpu, given);
  return as_recorded(given, gpu);
}

}  // namespace

void refuse_contradiction(const DeviceAttributes& gpu, const DeviceProfile& given) {
  if (const auto recorded = contradiction(given, gpu)) {
    throw InputError(concat("it was measured on ", *recorded, ", and --device is ", given.display_name, " (",
                            given.arch, ", ", plural(given.sm_count, "SM"),
                            "). Without --device, -v predicts the times on other GPUs"));
  }
}

std::optional<DeviceProfile> recorded_profile(const DeviceAttributes& gpu, const std::optional<DeviceProfile>& given,
                                              std::vector<std::string>& notes) {
  if (given) return checked_against(*given, gpu, notes);
  const bool has_attributes = gpu.capability != 0 && gpu.sm_count != 0 && gpu.sm_clock_mhz > 0 &&
                              find_architecture(concat("sm_", gpu.capability)) != nullptr;
  if (const DeviceProfile* known = identified(gpu)) {
    if (gpu.display_name.empty())
      notes.push_back(
          concat("The file names no GPU; what it says of it fits the ", known->name, ". --device names another."));
    return as_recorded(*known, gpu);
  }
  if (!has_attributes) return std::nullopt;
  DeviceProfile profile = as_recorded(profile_from(gpu), gpu);
  if (profile.display_name.empty()) profile.display_name = concat("an ", profile.arch, " GPU");
  return profile.dram.peak_gb_per_s > 0.0 ? std::optional(profile) : likeliest(gpu, notes);
}

}  // namespace warpbound
