#include "models/program/launch_groups.hpp"

#include <algorithm>

#include "models/base/strings.hpp"
#include "models/program/time_classes.hpp"

namespace warpbound {
namespace {

// A program with changing shapes has endless configurations; past this many, a kernel's further ones share a group.
constexpr int kMostConfigurations = 256;
constexpr std::size_t kSampledTimes = 101;

}  // namespace

GroupKey LaunchGroups::group_of(const LaunchRecord& launch) {
  // Where the code is not known, other resources show that it is another.
  GroupKey id = key_of(launch);
  if (launch.code == 0 && launch.registers)
    id = mixed_key(mixed_key(id, *launch.registers), launch.static_shared_bytes.value_or(0));
  if (groups_.contains(id)) return id;

  const GroupKey name = key_of({.name = launch.name, .gpu = launch.gpu, .grid = {}});
  int& configurations = configurations_of_name_[name];
  const bool overflows = configurations == kMostConfigurations;
  if (overflows) id = name;
  const auto [entry, is_new] = groups_.try_emplace(id);
  if (!is_new) return id;

  Group& group = entry->second;
  group.key = overflows ? name : key_of(launch);
  group.id = id;
  group.code = launch.code;
  group.order = std::ssize(groups_);
  group.kernel.gpu = launch.gpu;
  Observation& observation = group.kernel.observation;
  observation.name = observation.demangled = launch.name;
  observation.resources = {.registers = launch.registers, .static_shared_bytes = launch.static_shared_bytes};
  if (overflows) {
    observation.notes.push_back(
        concat("These are the kernel's configurations after its first ", kMostConfigurations, "."));
  } else {
    ++configurations;
    observation.launch = {launch.grid, launch.block, launch.dynamic_shared_bytes, launch.carveout_bytes,
                          launch.cluster};
  }
  return id;
}

std::vector<int> LaunchGroups::scopes_of(const LaunchRecord& launch) {
  std::vector<int> scopes;
  for (const std::string& name : launch.scopes) scopes.push_back(scope_names_.number_of(name));
  std::sort(scopes.begin(), scopes.end());
  scopes.erase(std::unique(scopes.begin(), scopes.end()), scopes.end());
  return scopes;
}

GroupPlace LaunchGroups::add(const LaunchRecord& launch) {
  const GroupPlace place{group_of(launch), time_bin_of(launch.time_us)};
  Group& group = groups_[place.group];
  group.total_us += launch.time_us;
  tiny_launches_ += launch.time_us < kTinyLaunchUs ? 1 : 0;
  total_us_ += launch.time_us;
  longest_us_ = std::max(longest_us_, launch.time_us);
  const std::vector<int> scopes = scopes_of(launch);

  if (launch.counted_as) group.counted_times_us[*launch.counted_as] = launch.time_us;
  if (launch.counted_as || launch.is_disturbed) {
    Disturbed& disturbed = group.disturbed[place.bin];
    ++disturbed.launches;
    disturbed.graph_launches += launch.in_graph ? 1 : 0;
    disturbed.total_us += launch.time_us;
    for (const int scope : scopes) ++disturbed.scope_launches[scope];
    if (launch.caller != nullptr) ++disturbed.caller_launches[launch.caller];
    return place;
  }
  Bin& bin = group.bins[place.bin];
  bin.graph_launches += launch.in_graph ? 1 : 0;
  bin.total_us += launch.time_us;
  if (!launch.in_graph) bin.site = launch.site;
  for (const int scope : scopes) bin.scopes[scope] += launch.time_us;
  if (launch.caller != nullptr) bin.callers[launch.caller] += launch.time_us;
  // Reservoir sampling: every launch is equally likely to be among those that give the median.
  const std::size_t slot = random_() % ++bin.launches;
  if (bin.times_us.size() < kSampledTimes) {
    bin.times_us.push_back(launch.time_us);
  } else if (slot < kSampledTimes) {
    bin.times_us[slot] = launch.time_us;
  }
  return place;
}

void LaunchGroups::repeat(const LaunchRecord& launch, const GroupPlace& place, std::int64_t count) {
  const double time_us = launch.time_us * static_cast<double>(count);
  Group& group = groups_.at(place.group);
  group.total_us += time_us;
  total_us_ += time_us;
  tiny_launches_ += launch.time_us < kTinyLaunchUs ? count : 0;
  Bin& bin = group.bins.at(place.bin);
  bin.untimed_launches += count;
  bin.untimed_us += time_us;
  bin.graph_launches += launch.in_graph ? count : 0;
  for (const int scope : scopes_of(launch)) bin.scopes[scope] += time_us;
  if (launch.caller != nullptr) bin.callers[launch.caller] += time_us;
}

void LaunchGroups::add_interval(const GroupPlace& place, int gpu, std::int64_t start_ns, std::int64_t end_ns) {
  for (const GroupPlace& slowed : overlaps_[gpu].add(place, start_ns, end_ns))
    ++groups_.at(slowed.group).concurrent_launches[slowed.bin];
}

void LaunchGroups::add_readings(GroupKey key, std::uint32_t counted_as, Readings readings) {
  readings_[{key, counted_as}] = std::move(readings);
}

void LaunchGroups::add_samples(const GroupPlace& place, const SampledWork& work) {
  Group& group = groups_.at(place.group);
  group.bins.at(place.bin).sampled.add(work);
  if (work.time_us > 0) sampled_keys_.insert(group.key);
}

double LaunchGroups::total_us(GroupKey key) const {
  if (const auto found = groups_.find(key); found != groups_.end()) return found->second.total_us;
  double total = 0;
  for (const auto& entry : groups_) total += entry.second.key == key ? entry.second.total_us : 0;
  return total;
}

}  // namespace warpbound
