#include "analyzer/launch/files/launch_entry.hpp"

#include "analyzer/launch/launch.hpp"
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
  observation.launch.carveout_bytes = preferred_carveout(*arch, launch.carveout_percent);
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
