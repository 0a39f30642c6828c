#pragma once

#include <cstdint>
#include <map>
#include <random>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "models/data/program_summary.hpp"
#include "models/program/callers.hpp"
#include "models/program/launch_record.hpp"
#include "models/program/overlap_finder.hpp"
#include "models/program/pass_merging.hpp"
#include "models/program/sample_sharing.hpp"
#include "models/program/scope_totals.hpp"

namespace warpbound {

constexpr double kTinyLaunchUs = 10;

struct GroupedKernel {
  int gpu = 0;
  Observation observation;
};

// A row of the report, with what leads back to its launches.
struct GroupRow {
  GroupedKernel kernel;
  GroupKey key = 0;
  GroupKey group = 0;  // as in a GroupPlace
  int first_bin = 0;
  int last_bin = 0;
  std::uint64_t site = 0;     // one of its launches' sites
  bool has_siblings = false;  // Other rows have the same key, but do different work.
  bool has_eager_launches = false;

  // Returns the key or site that tells this row's launches from all others before they have run.
  [[nodiscard]] std::uint64_t target() const { return has_siblings ? site : key; }
};

// Sums launches by kernel, configuration and work, in memory that does not grow with their number.
class LaunchGroups {
 public:
  GroupPlace add(const LaunchRecord& launch);
  // Adds launches that were not traced, and are taken to have been like `launch`, which add() put at `place`.
  void repeat(const LaunchRecord& launch, const GroupPlace& place, std::int64_t count);
  // Notes when a launch ran. Launches that run beside others differ in time without doing different work.
  void add_interval(const GroupPlace& place, int gpu, std::int64_t start_ns, std::int64_t end_ns);
  // Each pass is counted on another launch; they are brought to one time scale when the observation is made.
  void add_readings(GroupKey key, std::uint32_t counted_as, Readings readings);
  void add_samples(const GroupPlace& place, const SampledWork& work);
  // Launches' records leave out a function's stack, and so its spills.
  void set_stack_bytes(std::uint64_t code, std::int64_t bytes) { stack_bytes_[code] = bytes; }
  [[nodiscard]] bool knows_stack(std::uint64_t code) const { return stack_bytes_.contains(code); }

  [[nodiscard]] bool has_samples(GroupKey key) const { return sampled_keys_.contains(key); }
  [[nodiscard]] double total_us(GroupKey key) const;
  [[nodiscard]] double total_us() const { return total_us_; }
  [[nodiscard]] double longest_us() const { return longest_us_; }

  // Returns the rows with most time first, and sets the summary's launch counts, kernel time and scopes.
  [[nodiscard]] std::vector<GroupRow> rows(ProgramSummary& summary) const;

 private:
  struct Bin {
    std::int64_t launches = 0;
    std::int64_t graph_launches = 0;
    double total_us = 0;
    std::vector<double> times_us;  // a uniform random sample of the launches' times
    std::int64_t untimed_launches = 0;
    double untimed_us = 0;
    ScopeTimes scopes;
    CallerTimes callers;
    SampledWork sampled;
    std::uint64_t site = 0;
  };

  // Counted launches and those of experiments are slowed, so they join a row without giving it their times.
  struct Disturbed {
    std::int64_t launches = 0;
    std::int64_t graph_launches = 0;
    double total_us = 0;
    ScopeTimes scope_launches;
    CallerTimes caller_launches;
  };

  struct Group {
    GroupedKernel kernel;
    GroupKey key = 0;
    GroupKey id = 0;
    std::uint64_t code = 0;
    std::int64_t order = 0;
    double total_us = 0;
    std::map<int, std::int64_t> concurrent_launches;  // by bin
    std::map<int, Bin> bins;
    std::map<int, Disturbed> disturbed;
    std::map<std::uint32_t, double> counted_times_us;
  };

  class RowMaker;
  GroupKey group_of(const LaunchRecord& launch);
  std::vector<int> scopes_of(const LaunchRecord& launch);

  std::unordered_map<GroupKey, Group> groups_;
  std::map<std::pair<GroupKey, std::uint32_t>, Readings> readings_;
  std::unordered_map<GroupKey, int> configurations_of_name_;
  std::unordered_map<std::uint64_t, std::int64_t> stack_bytes_;  // by code
  std::map<int, OverlapFinder> overlaps_;
  std::unordered_set<GroupKey> sampled_keys_;
  ScopeNames scope_names_;
  std::minstd_rand random_;
  std::int64_t tiny_launches_ = 0;
  double total_us_ = 0;
  double longest_us_ = 0;
};

}  // namespace warpbound
