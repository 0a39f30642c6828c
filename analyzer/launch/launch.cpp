#include "analyzer/launch/launch.hpp"

#include <algorithm>
#include <cstring>
#include <map>

#include "models/base/demangle.hpp"
#include "models/base/errors.hpp"
#include "models/base/strings.hpp"

namespace warpbound {

void check_regions(const Launch& launch) {
  // No GPU has addresses outside these, and the simulator keeps those above for the other state spaces.
  constexpr std::uint64_t lowest = 1 << 16, end = std::uint64_t{1} << 58;
  std::multimap<std::uint64_t, const Region*> by_address;
  for (const Region& region : launch.regions) by_address.emplace(region.address, &region);
  const Region* before = nullptr;
  for (const auto& [address, region] : by_address) {
    const std::int64_t bytes = region->contents.size();
    if (bytes <= 0) throw InputError(concat(region->label, " is empty"));
    if (address < lowest || address >= end || static_cast<std::uint64_t>(bytes) > end - address)
      throw InputError(concat(region->label, " lies at addresses that no GPU has"));
    if (before != nullptr && before->address + before->contents.size() > address)
      throw InputError(concat(region->label, " overlaps ", before->label));
    before = region;
  }
}

void relocate(Launch& launch, std::span<const std::uint64_t> addresses) {
  for (std::size_t index = 0; index < launch.regions.size(); ++index) {
    Region& region = launch.regions[index];
    const auto [is_in_variable, holder, offset] = region.pointer;
    std::string& bytes = is_in_variable ? launch.variables.at(holder).contents.bytes : launch.parameters.at(holder);
    region.address = addresses[index];
    std::memcpy(&bytes.at(offset), &region.address, sizeof region.address);
  }
}

Configuration configuration_of(const Launch& launch, const Architecture& arch) {
  Configuration configuration{.arch = arch.name,
                              .resources = launch.resources,
                              .launch = {.grid = launch.grid,
                                         .block = launch.block,
                                         .dynamic_shared_bytes = launch.dynamic_shared_bytes,
                                         .cluster = launch.cluster,
                                         .cooperative = launch.cooperative}};
  configuration.launch.carveout_bytes = preferred_carveout(arch, launch.carveout_percent);
  return configuration;
}

std::optional<std::int64_t> preferred_carveout(const Architecture& arch, std::optional<int> percent) {
  if (!percent) return std::nullopt;
  return carveout_holding(arch, std::int64_t{*percent} * arch.shared_bytes_per_sm / 100);
}

std::string variable_name(const std::string& symbol) {
  const std::string name = without_anonymous_namespaces(demangle(symbol));
  const std::size_t end = name.find("::");
  return name.starts_with("_INTERNAL_") && end != std::string::npos ? name.substr(end + 2) : name;
}

}  // namespace warpbound
