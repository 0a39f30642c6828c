#pragma once

#include <map>
#include <tuple>
#include <unordered_map>

#include "analyzer/profiler/recorder/workplace.hpp"

namespace warpbound {

// Runs the two experiments on one context's launches, each of which still runs exactly once.
class Experimenter {
 public:
  explicit Experimenter(Workplace& place);

  // Of every launch, whether or not it may take part. A graph has no one stream.
  void saw_launch(std::optional<Handle> stream);
  // Fills in the note's part in an experiment. If it has one, after_launch() must follow the launch.
  std::optional<Alteration> before_launch(const LaunchCall& call, CallNote& note);
  void after_launch(const LaunchCall& call, bool failed);

  // Whether no launch has taken part for this many.
  [[nodiscard]] bool is_quiet_for(std::int64_t launches) const { return quiet_launches_ > launches; }
  // Whether for this many, every launch has had each of its points at least once.
  [[nodiscard]] bool has_repeated_for(std::int64_t launches) const { return repeating_launches_ > launches; }

 private:
  struct Point {
    ExperimentPoint resources;
    std::optional<Padding> padding;  // unset for fewer SMs
  };

  struct Plan {
    bool is_refused = false;
    LaunchFacts facts;
    std::optional<int> own_carveout_percent;   // of the launch that the facts are of
    std::optional<std::vector<Point>> points;  // from the first changed launch on
    std::map<std::uint64_t, std::int64_t> launches_by_site;
  };

  Plan* plan_for(const LaunchCall& call);
  [[nodiscard]] std::optional<NoExperiment> objection_to(const LaunchCall& call, const LaunchFacts& facts) const;
  std::vector<Point> points_for(const LaunchCall& call, const LaunchFacts& facts);
  void refuse(const LaunchCall& call, NoExperiment reason);
  void time_alone(bool is_alone);

  Workplace& place_;
  std::unique_ptr<Laboratory> laboratory_;
  std::unordered_map<GroupKey, Plan> plans_;
  std::map<std::tuple<int, std::int64_t, int>, int> counted_residents_;
  std::int64_t quiet_launches_ = 0;
  std::int64_t repeating_launches_ = 0;
  std::optional<Handle> last_stream_;
  bool has_other_streams_ = false;  // whose kernels may still run, and may be waiting for the next
};

}  // namespace warpbound
