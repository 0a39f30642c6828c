#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

#include "models/base/strings.hpp"
#include "models/program/collectives.hpp"
#include "models/program/launch_groups.hpp"
#include "models/program/time_classes.hpp"

namespace warpbound {

// Cuts one group into rows, one for each class of its times.
class LaunchGroups::RowMaker {
 public:
  RowMaker(const LaunchGroups& all, const Group& group) : all_(all), group_(group) {
    starts_ = starts_of(group);
    classes_.resize(starts_.size());
    for (const auto& [number, bin] : group.bins) {
      Class& home = classes_[std::upper_bound(starts_.begin(), starts_.end(), number) - starts_.begin() - 1];
      home.bins.emplace(number, &bin);
      home.launches += bin.launches;
      home.total_us += bin.total_us;
    }
    for (const auto& [number, disturbed] : group.disturbed)
      classes_[nearest_class(number)].disturbed.push_back(&disturbed);
  }

  [[nodiscard]] std::size_t count() const { return classes_.size(); }

  // Adds the row's time in each range to `all_scopes`.
  GroupRow row(std::size_t index, ScopeTimes& all_scopes) const {
    constexpr std::size_t most_scopes = 24;
    const Class& own = classes_[index];
    GroupRow row{.kernel = group_.kernel, .key = group_.key, .group = group_.id, .has_siblings = count() > 1};
    Observation& observation = row.kernel.observation;
    const ScopeTimes scopes = add_times(own, observation);
    for (const auto& [scope, time_us] : scopes) all_scopes[scope] += time_us;
    observation.scopes = all_.scope_names_.ranked(scopes, most_scopes);

    SampledWork sampled;
    std::int64_t graph_launches = 0;
    std::int64_t most_launches = 0;
    for (const auto& [number, bin] : own.bins) {
      sampled.add(bin->sampled);
      graph_launches += bin->graph_launches;
      if (bin->site != 0 && bin->launches > most_launches) row.site = bin->site;
      if (bin->site != 0) most_launches = std::max(most_launches, bin->launches);
    }
    for (const Disturbed* disturbed : own.disturbed) graph_launches += disturbed->graph_launches;
    if (!own.bins.empty())
      std::tie(row.first_bin, row.last_bin) = std::pair(own.bins.begin()->first, own.bins.rbegin()->first);
    row.has_eager_launches = graph_launches < observation.timing.launch_count;
    add_counters(index, sampled, observation);
    if (row.has_siblings) {
      observation.notes.push_back(concat("Its launches with this configuration take ", count(),
                                         " distinct times, as other work would; each has a row."));
    }
    if (!observation.counters.empty()) return row;
    if (is_collective(observation.name)) {
      observation.notes.emplace_back(kCollectiveNote);
    } else if (sampled.concurrent_launches > 0) {
      observation.notes.emplace_back(
          "Its samples were not used: other work ran beside it, and they cannot tell the two apart.");
    } else if (!row.has_eager_launches) {
      observation.notes.emplace_back(
          "Not counted: it runs in a CUDA graph, whose nodes can only be sampled, and no sample fell on it.");
    }
    return row;
  }

 private:
  // Only launches that ran alone show how much work they did. The left-over configurations are a mixture by design,
  // and a collective's times differ by its waits.
  static std::vector<int> starts_of(const Group& group) {
    constexpr double least_alone = 0.8;
    std::map<int, std::int64_t> alone;
    double all_launches = 0;
    double all_alone = 0;
    for (const auto& [number, bin] : group.bins) {
      const auto beside = group.concurrent_launches.find(number);
      const std::int64_t count = bin.launches - (beside != group.concurrent_launches.end() ? beside->second : 0);
      if (count > 0) all_alone += static_cast<double>(alone[number] = count);
      all_launches += static_cast<double>(bin.launches);
    }
    const bool can_tell = !alone.empty() && all_alone >= least_alone * all_launches &&
                          group.kernel.observation.launch.grid && !is_collective(group.kernel.observation.name);
    std::vector<int> starts = can_tell ? class_starts(alone) : std::vector{0};
    starts.front() = std::numeric_limits<int>::min();
    return starts;
  }

  struct Class {
    std::map<int, const Bin*> bins;
    std::vector<const Disturbed*> disturbed;
    std::int64_t launches = 0;
    double total_us = 0;
  };

  [[nodiscard]] std::size_t nearest_class(int number) const {
    const auto distance = [&](const Class& each) {
      return each.launches == 0 ? 0
                                : std::abs(time_bin_of(each.total_us / static_cast<double>(each.launches)) - number);
    };
    return std::min_element(classes_.begin(), classes_.end(),
                            [&](const Class& a, const Class& b) { return distance(a) < distance(b); }) -
           classes_.begin();
  }

  // Each bin gives times in proportion to its launches.
  static std::vector<double> pooled_times(const Class& own) {
    double kept = 1;
    for (const auto& [number, bin] : own.bins)
      kept = std::min(kept, static_cast<double>(bin->times_us.size()) / static_cast<double>(bin->launches));
    std::vector<double> times;
    for (const auto& [number, bin] : own.bins) {
      const auto taken =
          std::min<std::ptrdiff_t>(std::llround(kept * static_cast<double>(bin->launches)), std::ssize(bin->times_us));
      times.insert(times.end(), bin->times_us.begin(), bin->times_us.begin() + taken);
    }
    return times;
  }

  // A disturbed launch counts with the mean time of the others, where there are any.
  static ScopeTimes add_times(const Class& own, Observation& observation) {
    std::int64_t disturbed_launches = 0;
    double disturbed_us = 0;
    for (const Disturbed* disturbed : own.disturbed) {
      disturbed_launches += disturbed->launches;
      disturbed_us += disturbed->total_us;
    }
    const double mean_us = own.launches > 0 ? own.total_us / static_cast<double>(own.launches)
                                            : disturbed_us / static_cast<double>(disturbed_launches);
    const std::vector<double> times = pooled_times(own);
    const double median = times.empty() ? mean_us : quantile(times, 0.5);
    if (median > 0) observation.time_us = median;
    std::int64_t launches = own.launches + disturbed_launches;
    double total_us = own.total_us + mean_us * static_cast<double>(disturbed_launches);
    for (const auto& [number, bin] : own.bins) {
      launches += bin->untimed_launches;
      total_us += bin->untimed_us;
    }
    observation.timing = {.launch_count = launches, .total_us = total_us};
    if (launches > own.launches && own.launches > 0) observation.timing.timed_count = own.launches;
    if (times.size() > 1 && median > 0)
      observation.timing.spread = (quantile(times, 0.9) - quantile(times, 0.1)) / median;

    ScopeTimes scopes;
    CallerTimes callers;
    for (const auto& [number, bin] : own.bins) {
      for (const auto& [scope, time_us] : bin->scopes) scopes[scope] += time_us;
      for (const auto& [caller, time_us] : bin->callers) callers[caller] += time_us;
    }
    for (const Disturbed* disturbed : own.disturbed) {
      for (const auto& [scope, count] : disturbed->scope_launches) scopes[scope] += count * mean_us;
      for (const auto& [caller, count] : disturbed->caller_launches) callers[caller] += count * mean_us;
    }
    observation.callers = ranked_callers(callers);
    return scopes;
  }

  void add_counters(std::size_t index, const SampledWork& sampled, Observation& observation) const {
    for (const auto& [call, time_us] : group_.counted_times_us) {
      const auto readings = all_.readings_.find({group_.key, call});
      if (readings != all_.readings_.end() && nearest_class(time_bin_of(time_us)) == index)
        merge_pass(readings->second, time_us, observation);
    }
    // A collective's time is that of its wait for other GPUs, which no share of this one explains.
    if (sampled.time_us > 0 && observation.time_us && !is_collective(observation.name))
      merge_samples(sampled.counters_for(*observation.time_us), sampled.summary(), observation);
  }

  const LaunchGroups& all_;
  const Group& group_;
  std::vector<int> starts_;
  std::vector<Class> classes_;
};

std::vector<GroupRow> LaunchGroups::rows(ProgramSummary& summary) const {
  constexpr std::size_t most_scopes = 1024;
  std::map<std::tuple<double, std::int64_t, std::size_t>, GroupRow> ranked;
  std::map<std::int64_t, const Group*> in_order;  // so that sums do not depend on the hashes
  for (const auto& entry : groups_) in_order[entry.second.order] = &entry.second;
  ScopeTimes scopes;
  for (const auto& [order, group] : in_order) {
    const RowMaker maker(*this, *group);
    for (std::size_t index = 0; index < maker.count(); ++index) {
      GroupRow row = maker.row(index, scopes);
      if (const auto stack = stack_bytes_.find(group->code); stack != stack_bytes_.end())
        row.kernel.observation.resources.stack_bytes = stack->second;
      const double total_us = *row.kernel.observation.timing.total_us;
      ranked.emplace(std::tuple(-total_us, order, index), std::move(row));
    }
  }
  summary.launch_count = 0;
  summary.kernel_time_us = 0;
  summary.tiny_launch_count = tiny_launches_;
  summary.scopes = scope_names_.ranked(scopes, most_scopes);
  std::vector<GroupRow> rows;
  for (auto& entry : ranked) {
    const Timing& timing = rows.emplace_back(std::move(entry.second)).kernel.observation.timing;
    summary.launch_count += *timing.launch_count;
    summary.kernel_time_us += *timing.total_us;
  }
  return rows;
}

}  // namespace warpbound
