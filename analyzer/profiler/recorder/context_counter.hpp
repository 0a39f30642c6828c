#pragma once

#include <unordered_map>
#include <utility>
#include <vector>

#include "analyzer/profiler/recorder/profiled_context.hpp"

namespace warpbound {

// Counts launches of one context with CUPTI's range profiler. It counts the given targets, or every kernel if there are
// none.
class ContextCounter {
 public:
  explicit ContextCounter(ProfiledContext& context, std::set<std::uint64_t> targets = {}, std::int64_t period = 0);

  // Returns true if the launch is being counted. after_launch() must then follow it.
  bool before_launch(const LaunchCall& call);
  void after_launch();
  // Ends the open pass, if any, and hands its results to the collector.
  void close();

  [[nodiscard]] bool is_open() const { return is_open_; }
  [[nodiscard]] bool is_done() const { return targeted_ && targeted_->is_done(); }

 private:
  PassScheduler::Step plan(const LaunchRecord& launch);
  void open(int pass);
  void collect();

  ProfiledContext& context_;
  std::unique_ptr<PassCounter> passes_;
  std::optional<PassScheduler> scheduler_;
  std::optional<TargetedPasses> targeted_;
  std::uint64_t planned_as_ = 0;  // The scheduler knows the last launch by this key or site.
  double spent_s_ = 0;
  bool is_set_up_ = false;  // It is true once a pass has been opened.
  bool is_open_ = false;
  std::vector<std::pair<GroupKey, std::uint32_t>> counted_;  // the kernel and the call of each range in the open pass
  LaunchRecord replayed_;
  // A program can queue all its launches before CUPTI has reported one, so counted launches are also timed from here.
  struct Estimate {
    double launch_us = 0;
    double total_us = 0;
  };
  std::unordered_map<GroupKey, Estimate> estimates_;
  std::int64_t began_ns_ = 0;
  std::int64_t launched_ns_ = 0;
};

}  // namespace warpbound
