#pragma once

#include <unordered_map>
#include <utility>
#include <vector>

#include "analyzer/profiler/recorder/workplace.hpp"

namespace warpbound {

// Counts chosen launches of one context: the targets that sampling left open or, with no targets, every kernel.
class ContextCounter {
 public:
  explicit ContextCounter(Workplace& place, std::set<std::uint64_t> targets = {}, std::int64_t period = 0);

  // True if the launch is being counted, and after_launch() must follow it.
  bool before_launch(const LaunchCall& call);
  void after_launch();
  // Ends the open pass, if any, and hands its results to the ledger.
  void close();

  [[nodiscard]] bool is_open() const { return is_open_; }
  [[nodiscard]] bool is_done() const { return targeted_ && targeted_->is_done(); }

 private:
  PassScheduler::Step plan(const LaunchRecord& launch);
  void open(int pass);
  void collect();

  Workplace& place_;
  std::unique_ptr<PassCounter> passes_;
  std::optional<PassScheduler> scheduler_;
  std::optional<TargetedPasses> targeted_;
  std::uint64_t planned_as_ = 0;  // the last launch's key or site
  double spent_s_ = 0;
  bool is_set_up_ = false;  // from the first open pass on
  bool is_open_ = false;
  std::vector<std::pair<GroupKey, std::uint32_t>> counted_;  // with their calls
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
