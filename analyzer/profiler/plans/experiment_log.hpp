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

// Returns the point at which a site's launch of this number, from 0, runs, or nothing if it runs as written. The order
// has no period, so that it cannot fall in step with a loop whose launches differ.
std::optional<std::size_t> point_of_launch(std::int64_t number, std::size_t points);

constexpr std::int64_t kTimingsOfAPoint = 5;

// Returns how many launches of a site it takes to time each point this often.
std::int64_t launches_in_experiment(std::size_t points, std::int64_t timings = kTimingsOfAPoint);

// The times of a program's launches under the experiments. Each is compared only with launches of the same site.
class ExperimentLog {
 public:
  void begin(GroupKey key, ExperimentPoint as_written);
  void refuse(GroupKey key, NoExperiment reason);
  void add(GroupKey key, std::uint64_t site, ExperimentPoint point, double time_us);

  [[nodiscard]] bool empty() const { return entries_.empty(); }
  // Returns how much time the changed launches have added to the program.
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
