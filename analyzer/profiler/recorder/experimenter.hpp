#pragma once

#include <map>
#include <tuple>
#include <unordered_map>

#include "analyzer/profiler/recorder/profiled_context.hpp"

namespace warpbound {

// Runs the two experiments, with fewer resident blocks and with fewer SMs, on one context's launches. Each launch still
// runs exactly once.
class Experimenter {
 public:
  explicit Experimenter(ProfiledContext& context);

  // It must be told of every launch, even one that may not take part. A graph has no single stream.
  void saw_launch(std::optional<Handle> stream);
  // Sets `info.point` if the launch takes part in an experiment. after_launch() must then follow the launch.
  std::optional<LaunchOverride> before_launch(const LaunchCall& call, CallInfo& info);
  void after_launch(const LaunchCall& call, bool failed);

  // Returns true if none of this many latest launches has taken part.
  [[nodiscard]] bool is_quiet_for(std::int64_t launches) const { return quiet_launches_ > launches; }
  // Returns true if this many latest launches have only repeated points that were already timed.
  [[nodiscard]] bool has_repeated_for(std::int64_t launches) const { return repeating_launches_ > launches; }

 private:
  struct Point {
    ExperimentPoint resources;
    std::optional<Padding> padding;  // A point with fewer SMs has none.
  };

  struct Plan {
    bool is_refused = false;
    LaunchFacts facts;
    std::optional<int> own_carveout_percent;   // The facts hold only for launches with this carveout.
    std::optional<std::vector<Point>> points;  // They are worked out before the first changed launch.
    std::map<std::uint64_t, std::int64_t> launches_by_site;
  };

  Plan* plan_for(const LaunchCall& call);
  [[nodiscard]] std::optional<NoExperiment> objection_to(const LaunchCall& call, const LaunchFacts& facts) const;
  std::vector<Point> points_for(const LaunchCall& call, const LaunchFacts& facts);
  void refuse(const LaunchCall& call, NoExperiment reason);
  void time_alone(bool is_alone);

  ProfiledContext& context_;
  std::unique_ptr<LaunchThrottle> throttle_;
  std::unordered_map<GroupKey, Plan> plans_;
  std::map<std::tuple<int, std::int64_t, int>, int> counted_residents_;
  std::int64_t quiet_launches_ = 0;
  std::int64_t repeating_launches_ = 0;
  std::optional<Handle> last_stream_;
  bool has_other_streams_ = false;  // Their kernels may still be running, and may be waiting for the next launch.
};

}  // namespace warpbound
