#pragma once

#include <unordered_map>
#include <utility>
#include <vector>

#include "analyzer/recorder/launch_call.hpp"
#include "analyzer/recorder/ledger.hpp"

namespace warpbound {

// Counts chosen launches of one CUDA context. The caller serialises the calls, and the context is current.
class ContextCounter {
 public:
  ContextCounter(Machine& machine, Instruments& instruments, const ProfileSettings& settings, Ledger& ledger);

  // True if the launch is being counted, and after_launch() must follow it.
  bool before_launch(const LaunchCall& call);
  void after_launch();
  // Ends the open pass, if any, and hands its results to the ledger.
  void close();

 private:
  class Pause;
  int prepare_passes();
  bool becomes_idle();

  Machine& machine_;
  Instruments& instruments_;
  const ProfileSettings& settings_;
  Ledger& ledger_;
  double spent_s_ = 0;
  bool is_set_up_ = false;  // from the first open pass on
  int passes_;
  PassScheduler scheduler_;
  std::vector<std::pair<GroupKey, std::uint32_t>> counted_;  // with their calls
  LaunchRecord replayed_;
  // A program can queue all its launches before CUPTI has reported one, so counted launches are also timed from here.
  struct Estimate {
    double launch_us = 0;
    double total_us = 0;
  };
  std::unordered_map<GroupKey, Estimate> estimates_;
  bool is_open_ = false;
  std::int64_t began_ns_;
  std::int64_t resume_ns_ = 0;
  std::int64_t launched_ns_ = 0;
};

}  // namespace warpbound
