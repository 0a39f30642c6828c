#pragma once

#include <cstdint>
#include <map>
#include <random>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

#include "models/data/program_summary.hpp"

namespace warpbound {

// One launch as a trace records it.
struct LaunchRecord {
  std::string_view name;
  int gpu = 0;
  Dim3 grid{1, 1, 1};
  Dim3 block{1, 1, 1};
  std::int64_t dynamic_shared_bytes = 0;
  std::optional<std::int64_t> static_shared_bytes;
  std::optional<int> registers;
  std::optional<Dim3> cluster;
  std::optional<std::int64_t> carveout_bytes;
  double time_us = 0;
  bool in_graph = false;
  // Set if it was counted. That slows a launch, so its time is left out where there are others.
  std::optional<std::uint32_t> counted_as;
  std::span<const std::string> scopes;  // those open at its launch, each once
  std::uint64_t code = 0;               // tells apart kernels that share a name; 0 where that is not known
};

// The same for launches of one kernel and configuration, from only what is known before a launch runs.
using GroupKey = std::uint64_t;
GroupKey key_of(const LaunchRecord& launch);

// A counted range is longer than its kernel, which dilutes every share. This restates its counters, which must have a
// duration, for a launch of `time_us`. The counted launch did `work` times that launch's work.
Counters restated(const Counters& range, double time_us, double work = 1);

struct GroupedKernel {
  int gpu = 0;
  Observation observation;
};

// Sums launches by kernel and configuration, in memory that does not grow with their number.
class LaunchGroups {
 public:
  void add(const LaunchRecord& launch);
  // Each pass is counted on another launch; they are brought to one time scale when the observation is made.
  void add_readings(GroupKey key, std::uint32_t counted_as, Readings readings);

  [[nodiscard]] double total_us(GroupKey key) const;
  [[nodiscard]] double total_us() const { return total_us_; }
  [[nodiscard]] double longest_us() const { return longest_us_; }

  // Most time first. Sets the summary's launch counts and kernel time.
  [[nodiscard]] std::vector<GroupedKernel> kernels(ProgramSummary& summary) const;

 private:
  struct Group {
    GroupedKernel kernel;
    std::int64_t order = 0;
    std::int64_t launches = 0;
    std::int64_t timed_launches = 0;
    double timed_us = 0;
    double counted_us = 0;
    std::map<std::uint32_t, double> counted_times_us;
    std::vector<double> sample_us;
    bool in_graph = false;

    [[nodiscard]] double total_us() const;
  };

  Group& group_of(const LaunchRecord& launch);

  std::unordered_map<GroupKey, Group> groups_;
  std::unordered_map<GroupKey, std::map<std::uint32_t, Readings>> readings_;
  std::unordered_map<GroupKey, int> configurations_of_name_;
  std::minstd_rand random_;
  std::int64_t tiny_launches_ = 0;
  double total_us_ = 0;
  double longest_us_ = 0;
};

}  // namespace warpbound
