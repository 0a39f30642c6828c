#include "models/program/launch_groups.hpp"

#include <algorithm>

#include "models/base/arithmetic.hpp"
#include "models/base/strings.hpp"
#include "models/program/collectives.hpp"

namespace warpbound {
namespace {

// A program with changing shapes has endless configurations; past this many, a kernel's further ones share a group.
constexpr int kMostConfigurations = 256;
constexpr std::size_t kSampledTimes = 101;
constexpr double kTinyUs = 10;

GroupKey mixed(GroupKey key, std::int64_t value) {
  key = (key ^ static_cast<GroupKey>(value)) * 0x9e3779b97f4a7c15ULL;
  return key ^ key >> 32;
}

GroupKey name_key(const LaunchRecord& launch) { return mixed(std::hash<std::string_view>()(launch.name), launch.gpu); }

// One kernel and configuration may be given different amounts of work, as persistent kernels are. A counted launch
// that is only a little slower than the median did the same work, slowed by the counting.
double work_relative_to_median(double counted_us, double median_us) {
  constexpr double slowed_us = 5;
  const bool same_work = counted_us > 0.85 * median_us && counted_us < 1.2 * median_us + slowed_us;
  return same_work ? 1 : counted_us / median_us;
}

// Restates a pass for the median launch. A later pass replaces what an earlier one gave, having had warmer caches.
void merge(const Readings& readings, double counted_us, Observation& observation) {
  const Counters& pass = readings.counters;
  for (const auto& [name, value] : readings.extra) observation.extra_metrics[name] = value;
  if (!(pass[Counter::duration_us] > 0.0) || !(observation.time_us > 0.0) || counted_us <= 0) return;
  const double work = work_relative_to_median(counted_us, *observation.time_us);
  const Counters counters = restated(pass, *observation.time_us, work);
  for (const Counter counter : all_of<Counter>()) {
    if (counters.has(counter)) observation.counters[counter] = counters[counter];
  }
}

}  // namespace

Counters restated(const Counters& range, double time_us, double work) {
  const double length = *range[Counter::duration_us] / time_us;
  Counters counters = range;
  for (const Counter counter : all_of<Counter>()) {
    if (!range.has(counter)) continue;
    const bool is_length = counter == Counter::duration_us || counter == Counter::cycles;
    const bool is_share = name_of(counter).ends_with("_busy");
    counters[counter] =
        is_share ? std::min(1.0, *range[counter] * length / work) : *range[counter] / (is_length ? length : work);
  }
  return counters;
}

GroupKey key_of(const LaunchRecord& launch) {
  GroupKey key = mixed(name_key(launch), launch.dynamic_shared_bytes);
  for (std::size_t axis = 0; axis < launch.grid.size(); ++axis)
    key = mixed(mixed(key, launch.grid[axis]), launch.block[axis]);
  return key;
}

double LaunchGroups::Group::total_us() const {
  return timed_launches > 0 ? timed_us / static_cast<double>(timed_launches) * static_cast<double>(launches)
                            : counted_us;
}

LaunchGroups::Group& LaunchGroups::group_of(const LaunchRecord& launch) {
  GroupKey key = key_of(launch);
  if (const auto found = groups_.find(key); found != groups_.end()) return found->second;
  int& configurations = configurations_of_name_[name_key(launch)];
  const bool overflows = configurations == kMostConfigurations;
  if (overflows) key = name_key(launch);
  const auto [entry, is_new] = groups_.try_emplace(key);
  if (!is_new) return entry->second;

  entry->second.order = std::ssize(groups_);
  entry->second.kernel.gpu = launch.gpu;
  Observation& observation = entry->second.kernel.observation;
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
  return entry->second;
}

void LaunchGroups::add(const LaunchRecord& launch) {
  Group& group = group_of(launch);
  ++group.launches;
  group.in_graph = group.in_graph || launch.in_graph;
  tiny_launches_ += launch.time_us < kTinyUs ? 1 : 0;
  total_us_ += launch.time_us;
  longest_us_ = std::max(longest_us_, launch.time_us);
  if (launch.counted_as) {
    group.counted_times_us[*launch.counted_as] = launch.time_us;
    group.counted_us += launch.time_us;
    return;
  }
  group.timed_us += launch.time_us;
  // Reservoir sampling: every launch is equally likely to be among those that give the median.
  const std::size_t place = random_() % ++group.timed_launches;
  if (group.sample_us.size() < kSampledTimes) {
    group.sample_us.push_back(launch.time_us);
  } else if (place < kSampledTimes) {
    group.sample_us[place] = launch.time_us;
  }
}

void LaunchGroups::add_readings(GroupKey key, std::uint32_t counted_as, Readings readings) {
  readings_[key][counted_as] = std::move(readings);
}

double LaunchGroups::total_us(GroupKey key) const {
  const auto found = groups_.find(key);
  return found == groups_.end() ? 0 : found->second.total_us();
}

std::vector<GroupedKernel> LaunchGroups::kernels(ProgramSummary& summary) const {
  std::map<std::pair<double, std::int64_t>, GroupedKernel> ranked;
  summary.launch_count = 0;
  summary.tiny_launch_count = tiny_launches_;
  for (const auto& [key, group] : groups_) {
    Observation& observation = (ranked[{-group.total_us(), group.order}] = group.kernel).observation;
    const double median = group.sample_us.empty() ? group.counted_us / static_cast<double>(group.launches)
                                                  : quantile(group.sample_us, 0.5);
    if (median > 0) observation.time_us = median;
    observation.timing = {.launch_count = group.launches, .total_us = group.total_us()};
    if (group.sample_us.size() > 1 && median > 0)
      observation.timing.spread = (quantile(group.sample_us, 0.9) - quantile(group.sample_us, 0.1)) / median;
    if (const auto found = readings_.find(key); found != readings_.end()) {
      for (const auto& [counted_as, readings] : found->second) {
        const auto time = group.counted_times_us.find(counted_as);
        if (time != group.counted_times_us.end()) merge(readings, time->second, observation);
      }
    } else if (is_collective(observation.name)) {
      observation.notes.emplace_back("Not counted: it is a collective, which waits for other GPUs.");
    } else if (group.in_graph) {
      observation.notes.emplace_back("Not counted: it runs in a CUDA graph, where launches cannot be told apart.");
    }
    summary.launch_count += group.launches;
  }
  std::vector<GroupedKernel> kernels;
  summary.kernel_time_us = 0;
  for (auto& entry : ranked) {
    summary.kernel_time_us -= entry.first.first;
    kernels.push_back(std::move(entry.second));
  }
  return kernels;
}

}  // namespace warpbound
