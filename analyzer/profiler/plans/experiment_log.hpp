#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "analyzer/profiler/plans/experiment_safety.hpp"
#include "models/program/launch_groups.hpp"

namespace warpbound {

// The resources that one launch of an experiment had.
struct ExperimentPoint {
  int blocks_per_sm = 0;
  int sms = 0;

  auto operator<=>(const ExperimentPoint&) const = default;  // NOLINT(modernize-use-nullptr): clang-tidy 14 misreads it
};

// Which of `points` a site's launch of this number, from 0, runs at; unset where it runs as written. The order has no
// period, so that it cannot fall in step with a loop whose launches differ.
std::optional<std::size_t> point_of_launch(std::int64_t number, std::size_t points);

constexpr std::int64_t kTimingsOfAPoint = 5;

// How many of a site's launches it takes to give each point so many timings.
std::int64_t launches_in_experiment(std::size_t points, std::int64_t timings = kTimingsOfAPoint);

// The times of a program's launches under the experiments. Each is compared only with launches of the same site.
class ExperimentLog {
 public:
  void begin(GroupKey key, ExperimentPoint as_written);
  void refuse(GroupKey key, NoExperiment reason);
  void add(GroupKey key, std::uint64_t site, ExperimentPoint point, double time_us);

  [[nodiscard]] bool empty() const { return entries_.empty(); }
  // By how much the changed launches were slower, in all.
  [[nodiscard]] double added_us() const { return added_us_; }

  // Gives the row its experiments, or a note on why it has none.
  void attach(GroupRow& row) const;

 private:
  using Times = std::map<ExperimentPoint, std::vector<double>>;
  struct Entry {
    ExperimentPoint as_written;
    std::optional<NoExperiment> refusal;
    std::map<std::uint64_t, Times> sites;
  };

  std::unordered_map<GroupKey, Entry> entries_;
  double added_us_ = 0;
};

}  // namespace warpbound
