#include "analyzer/launch/files/launch_entry.hpp"

#include "models/summaries/selection.hpp"

namespace warpbound {

Observation describe(const LaunchEntry& launch, const Architecture* arch) {
  Observation observation{Naming{.name = launch.name, .demangled = launch.kernel.empty() ? launch.name : launch.kernel},
                          Configuration{.resources = launch.resources,
                                        .launch = {.grid = launch.grid,
                                                   .block = launch.block,
                                                   .dynamic_shared_bytes = launch.dynamic_shared_bytes,
                                                   .cluster = launch.cluster,
                                                   .cooperative = launch.cooperative}},
                          Performance{.time_us = launch.time_us, .declared = launch.declared}};
  if (!launch.source.empty()) observation.origin = launch.source;
  if (arch == nullptr) return observation;
  observation.arch = arch->name;
  if (launch.carveout_percent) {
    const std::int64_t preferred = std::int64_t{*launch.carveout_percent} * arch->shared_bytes_per_sm / 100;
    observation.launch.carveout_bytes = carveout_holding(*arch, preferred);
  }
  return observation;
}

void select_launches(std::vector<LaunchEntry>& launches, const std::vector<std::string>& only) {
  if (only.empty()) return;
  std::vector<Observation> described;
  described.reserve(launches.size());
  for (const LaunchEntry& launch : launches) described.push_back(describe(launch, nullptr));
  std::vector<LaunchEntry> chosen;
  for (const std::size_t place : launches_named(std::move(described), only))
    chosen.push_back(std::move(launches[place]));
  launches = std::move(chosen);
}

}  // namespace warpbound
